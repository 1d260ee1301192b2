/* Reads a trace, each rank at its own pace, through one open file and in bounded memory. */
#pragma once

#include "trace/codec/record.h"

struct trace_reader;

/* Takes over the descriptor, and checks the file's structure. See trace_reader_failure. */
struct trace_reader *trace_reader_open(int descriptor);
void trace_reader_close(struct trace_reader *reader);

/* Each rank will be read to its end before the next. That needs a block of every batch at once, so
 * the reader keeps up to 256 MiB more, rather than unpack them again for each rank. */
void trace_reader_expect_rank_order(struct trace_reader *reader);

/* What is wrong with the file and where, or NULL. */
const char *trace_reader_failure(const struct trace_reader *reader);

int trace_reader_ranks(const struct trace_reader *reader);

/* The next value of `key` from `*position` on, which starts at 0; NULL after the last. */
const char *trace_reader_next_value(const struct trace_reader *reader, const char *key,
                                    size_t *position);

/* Its first value, or NULL. */
const char *trace_reader_value(const struct trace_reader *reader, const char *key);

/* Sites are counted from 1. */
uint32_t trace_reader_site_count(const struct trace_reader *reader);
const char *trace_reader_site(const struct trace_reader *reader, uint32_t site);

/* How far a rank has been read. It starts as zeros, apart from `rank`. */
struct trace_cursor {
    int rank;
    uint32_t batch;    /* the one that is being read */
    uint32_t taken;    /* bytes of the rank's records in that batch, up to the end of `ahead` */
    uint32_t position; /* in `ahead` */
    bool has_all;      /* of those records */
    struct bytes ahead;
    int64_t clock;
};

/* False after the rank's last record, or on a failure. Either way the cursor's memory is freed. */
bool trace_reader_next(struct trace_reader *reader, struct trace_cursor *cursor,
                       struct trace_record *record);
