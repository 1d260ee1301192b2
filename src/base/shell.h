/* Commands for the user to read and to paste into a POSIX shell. */
#pragma once

#include <glib.h>

/* Appends one word, after a space unless it is the first. It is quoted only if it must be, and the
 * result is UTF-8 whatever its bytes are. */
void shell_append(GString *command, const char *word);

/* The same for a list that ends in NULL. The caller frees the result. */
char *shell_join(char *const *words);
