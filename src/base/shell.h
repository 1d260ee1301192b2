/* Commands: as lists of words, and for the user to read and to paste into a POSIX shell. */
#pragma once

#include <glib.h>

#define WORDS(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

/* A new list of the words of several, any of which may be NULL. The caller frees it. */
#define WORDS_JOIN(...) \
    words_join((char *const *const[]){__VA_ARGS__}, \
               G_N_ELEMENTS(((char *const *const[]){__VA_ARGS__})))
char **words_join(char *const *const *lists, size_t count);

/* Appends one word, after a space unless it is the first. It is quoted only if it must be, and the
 * result is UTF-8 whatever its bytes are. */
void shell_append(GString *command, const char *word);

/* The same for a list that ends in NULL. The caller frees the result. */
char *shell_join(char *const *words);
