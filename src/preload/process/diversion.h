/* Making the simulator's memory common to the processes of a run. See base/home.h. */
#pragma once

#include "base/error.h"

/* From now on this library's globals are common, and so is all that it allocates, by itself or
 * through GLib. libc and the other libraries keep their own heap. */
bool diversion_begin(GError **error);

/* Call this before GLib's constructors, in case. */
void diversion_prepare(void);

/* The same for another program, which comes to the run later: it needs the heap's descriptor, and
 * where the globals are in that. */
const void *diversion_globals_in_heap(void);
bool diversion_join(int descriptor, const void *globals, GError **error);
