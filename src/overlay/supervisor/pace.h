/* Holds the children of a watched process, and releases them as it asks. See deeds.h. */
#pragma once

#include "overlay/supervisor/tracee.h"

/* Whether a thread is to stay stopped before its call, which is then not yet handled. */
bool pace_holds_before_call(struct tracee *tracee);

/* The same for one that could go on. */
bool pace_holds(struct tracee *tracee);

/* Serves the watched processes for a moment, or until a traced thread may have stopped.
 * `go_on` gets each thread that is released, and whether its call is yet to be handled. */
void pace_serve(void (*go_on)(struct tracee *tracee, bool before_call));

/* Releases those whose watched process has ended. */
void pace_release_orphans(void (*go_on)(struct tracee *tracee, bool before_call));
