/* The time of POSIX file calls. No data is involved, so a replay calls this as a live run does. */
#pragma once

#include "event/posix.h"

#include <stdbool.h>

/* Blocks the running rank for the call, and emits a posix_event. A write that does not fit on the
 * modelled devices, or a `file` that is not open, ends the run with a message. */
void posix_io_perform(const struct posix_call *call, site_id site);

/* Whether the running rank's write would fit on the modelled devices. */
bool posix_io_fits(const struct posix_call *call);
