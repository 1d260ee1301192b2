/* Writes a trace as a stream. Memory grows with the ranks, and not with the length. */
#pragma once

#include "trace/codec/record.h"

#include <stdio.h>

struct trace_writer;

/* The file stays the caller's. */
struct trace_writer *trace_writer_new(FILE *file);

/* A key may be given several times. */
void trace_writer_set(struct trace_writer *writer, const char *key, const char *value);

/* Returns the number for records to carry. */
uint32_t trace_writer_add_site(struct trace_writer *writer, const char *text);

/* Ranks may come in any order. */
void trace_writer_add(struct trace_writer *writer, int rank, const struct trace_record *record);

/* Ends the trace and frees the writer. Returns the first thing that went wrong, or NULL. */
const char *trace_writer_finish(struct trace_writer *writer, int ranks);
