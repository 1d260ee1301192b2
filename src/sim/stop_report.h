/* Where the ranks are when a run stops early: the deadlock report. */
#pragma once

#include "summary/observer.h"

/* Appends a line for each set of ranks that are in the same call at the same line, and returns the
 * lines as JSON. If the run is `stuck` it adds what they wait for, and a cycle if there is one; in
 * a run that could go on, a wait may be over already. */
JsonArray *stop_report_describe(GString *text, bool stuck);
