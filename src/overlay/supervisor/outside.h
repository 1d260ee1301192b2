/* Whether a child waits for something that comes in real time, such as a terminal or the network.
 */
#pragma once

#include "overlay/supervisor/trap.h"

/* For a process at rest. In doubt it does. */
enum deed_outside outside_awaited(const struct tracee_process *process);

/* Call this at each connect. After one to the network, a sleep may be meant to spare a server. */
void outside_note_connect(const struct trap *trap);
