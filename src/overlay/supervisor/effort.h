/* The processor time that a child would take if it were not watched, and its files were not the
 * host's. It is gathered in the process's `unlogged`. */
#pragma once

#include "overlay/supervisor/tracee.h"

#include <sys/resource.h>

/* Call this at each stop, with what the kernel says of the thread's process. */
void effort_note_stop(const struct tracee *tracee, const struct rusage *used);

/* Call this when a call has ended, and any deed of it is logged. */
void effort_end_call(const struct tracee *tracee);

/* Call this when a script's command has been loaded, with Farside's library. */
void effort_end_loading(const struct tracee *tracee);
