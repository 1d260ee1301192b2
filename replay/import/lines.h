/* Reads a text trace of any length a line at a time, as editors and tools save it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct line_reader {
    const char *path;
    void *stream;
    int64_t number; /* of the last line read */
    GString *line;
    GPtrArray *words;
} line_reader;

line_reader *lines_open(const char *path, GError **error);
void lines_close(line_reader *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_reader, lines_close)

/* The next line, without byte-order mark, line end or surrounding spaces. It is good until the next
 * call. NULL at the end, or with `error` set. */
char *lines_read(line_reader *lines, GError **error);

/* The next line that is neither blank nor a comment. */
char *lines_next(line_reader *lines, GError **error);

/* Cuts the last line at spaces into `words`. A word that starts with # ends the line. Spaces
 * between double quotes do not cut. Returns how many there are. */
unsigned lines_split(line_reader *lines);

/* Puts the file and line in front of an error. Returns false. */
bool lines_blame(const line_reader *lines, GError **error);

/* Reads a whole number, which may have an exponent, as in 1e6. */
bool lines_parse_integer(const char *word, int64_t *value);
