/* A trace in any format that Farside reads, opened as one of its own. */
#pragma once

#include "base/error.h"
#include "trace/codec/reader.h"

struct source {
    const char *path;
    int descriptor; /* the reader's */
    struct trace_reader *reader;
};

/* Another format is first converted into a temporary file. What that assumes is printed. */
bool source_open(struct source *source, const char *path, GError **error);
void source_close(struct source *source);

/* Whether the file is empty, or begins as one of Farside's own traces does. */
bool source_starts_like_trace(const char *path);

/* Fails if the reader has found a fault. */
bool source_check(const struct source *source, GError **error);

/* Writes it in Farside's own format. */
bool source_save(const struct source *source, const char *path, GError **error);
