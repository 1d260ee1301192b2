/* A trace in any format that Farside reads, opened as one of its own. */
#pragma once

#include "base/error.h"
#include "trace/codec/reader.h"

struct source {
    const char *path;
    int descriptor; /* the reader's */
    struct trace_reader *reader;
};

/* Another format is first converted into a temporary file. What that assumes is printed. Fails
 * if a file that the trace is made of, or names, is one of the command's outputs. */
bool source_open(struct source *source, const char *path, GError **error);
void source_close(struct source *source);

/* For a command that has other processes do its runs. Each fails only if a claimed output is among
 * the inputs: of a trace, or of a command that starts with "run" or "replay". */
bool source_spare(const char *path, GError **error);
bool source_spare_command(char **command, GError **error);

/* Whether the file is empty, or begins as one of Farside's own traces does. */
bool source_starts_like_trace(const char *path);

/* Fails if the reader has found a fault. */
bool source_check(const struct source *source, GError **error);

/* Writes it in Farside's own format. */
bool source_save(const struct source *source, const char *path, GError **error);
