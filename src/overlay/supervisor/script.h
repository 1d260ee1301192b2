/* What sets a watched script apart from a rank's children. An MPI program in it is a simulation of
 * its own, which is not watched. Its parent stands in for it, and reports how far it has got. */
#pragma once

#include "overlay/supervisor/family.h"

/* Call this as a thread of a script enters a call. Returns whether that is to be witnessed. */
bool script_call_begins(struct tracee *tracee);
void script_call_ends(struct tracee *tracee, long result);

/* Whether a stand-in is yet to report, so that the brood cannot be at rest. */
bool script_awaits_report(const struct brood *brood);

/* Whether the process stands in for a simulation that waits for something outside itself. */
bool script_is_blocked(const struct tracee_process *process);
