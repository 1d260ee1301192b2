/* Builds a trace from another format. */
#pragma once

#include "base/error.h"
#include "trace/codec/writer.h"

/* A field of a record, by name. One that is not given gets its default. */
struct import_field {
    const char *name;
    int64_t value;       /* or a buffer's offset, or a list's length */
    int64_t allocation;  /* of a buffer */
    const int64_t *list; /* of a list */
    const char *text;
};

/* clang-format off */
#define NUMBER(field, number) {.name = #field, .value = (int64_t)(number)}
#define PREDEFINED(field, handle) NUMBER(field, trace_predefined(handle))
#define LIST(field, values, length) {.name = #field, .value = (length), .list = (values)}
#define TEXT(field, string) {.name = #field, .text = (string)}
/* clang-format on */

struct import {
    struct trace_writer *writer;
    int ranks; /* one more than the highest so far */
    /* They apply to the records that follow. */
    int rank;
    uint32_t site;
    int64_t start, duration;
    bool failed;

    struct trace_record record;
    GHashTable *sites;
    GPtrArray *assumptions, *omissions;
};

struct import *import_new(FILE *file);

/* Ends the trace and frees `import`. */
bool import_finish(struct import *import, const char *path, GError **error);

/* Fields that the operation does not have are a fault of the caller. */
void import_add(struct import *import, int op, const struct import_field *fields, size_t count);

/* The same, for fields of which the operation may have only some. */
void import_add_some(struct import *import, int op, const struct import_field *fields,
                     size_t count);

#define IMPORT(import, op, ...) \
    import_add(import, op, (const struct import_field[]){__VA_ARGS__}, \
               sizeof((const struct import_field[]){__VA_ARGS__}) / sizeof(struct import_field))

/* Sets the site of the records that follow. */
void import_set_site(struct import *import, const char *text);

/* The same, for a line of the file being read. Past many lines, only the file is named. */
void import_set_line(struct import *import, const char *path, int64_t line);

/* Tells the user, once, what is made up because the format lacks it. */
void import_assume(struct import *import, const char *text);

/* Warns, once, of something that the program did and the trace will lack. The trace keeps the
 * warning, so each replay gives it. */
void import_omit(struct import *import, const char *format, ...) G_GNUC_PRINTF(2, 3);
