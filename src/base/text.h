/* Text that users write: reading it as editors save it, and guessing at a mistyped word. */
#pragma once

#include "base/error.h"

/* Reads a file into lines without byte-order mark, line ends or surrounding spaces. Element i is
 * line i + 1. Returns NULL if it cannot be read, is not UTF-8, or is larger than `limit` bytes. */
char **text_read_lines(const char *path, size_t limit, GError **error);

/* How many letters must be added, dropped, changed or swapped with a neighbour. Case is ignored. */
size_t text_distance(const char *a, const char *b);

/* The word of a NULL-terminated list that `word` is most likely a misspelling of, or NULL. */
const char *text_nearest(const char *word, const char *const *known);

/* Splits "KEY=VALUE" at the first '=' into new strings without surrounding spaces. */
bool text_split_assignment(const char *text, char **key, char **value, GError **error);

/* Appends one CSV field, quoted if need be, that no spreadsheet takes for a formula. */
void text_append_csv(GString *row, const char *field);
