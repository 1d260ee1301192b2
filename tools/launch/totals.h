/* Adds up the summaries of several programs. */
#pragma once

#include <json-glib/json-glib.h>

/* Numbers add up, but for sizes and peaks. Lists are joined, and of texts the first stays. `whole`
 * takes over parts of `part`. */
void totals_add(JsonObject *whole, JsonObject *part);

/* Sets what a part has left unwritten to 0, for one that has handed that over. */
void totals_clear_backlog(JsonObject *part);

/* Works out anew what follows from the sums. */
void totals_finish(JsonObject *whole);
