/* Where the ranks are when a run stops early: the deadlock report. */
#pragma once

#include "trace/observer.h"

/* Appends a line for each set of ranks that are in the same call at the same line, with what the
 * first waits for, and then a cycle of waits if there is one. Returns the same as JSON. */
JsonArray *whereabouts_describe(GString *text, bool find_cycle);
