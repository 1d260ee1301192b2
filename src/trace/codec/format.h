/* The layout of a trace file, which docs/traces.md describes. */
#pragma once

#include "trace/codec/record.h"

#define TRACE_MAGIC "\211FARSIDE"

enum { TRACE_VERSION = 1, TRACE_MAGIC_SIZE = 8, TRACE_START_SIZE = TRACE_MAGIC_SIZE + 4 };

/* Room for the largest record, among others. */
enum { TRACE_LARGEST_BLOCK = 192 << 20 };

enum trace_block_type { TRACE_PROPERTIES = 1, TRACE_RECORDS, TRACE_END };

/* Stored as five little-endian words, and followed by a zstd frame of `size` bytes. */
struct trace_block_header {
    uint32_t type;
    uint32_t first_rank, last_rank; /* of its records, or of the whole trace in the end block */
    uint32_t size;
    uint32_t check;
};

/* FNV-1a over the other words and the header's own position, so that a lost block shows too. */
static inline uint32_t trace_block_check(const struct trace_block_header *header, uint64_t offset)
{
    const uint32_t words[] = {header->type, header->first_rank, header->last_rank, header->size,
                              (uint32_t)offset};
    uint32_t hash = 2166136261U;
    for (int byte = 0; byte < (int)sizeof words; byte++)
        hash = (hash ^ (words[byte / 4] >> byte % 4 * 8 & 0xff)) * 16777619U;
    return hash;
}

/* How many bytes of records are held back, over all ranks, so that each rank's lie together. */
static inline size_t trace_batch_size(size_t ranks)
{
    return ((size_t)512 << 10) + 256 * ranks;
}

/* The most that a reader keeps unpacked, and the most that its ranks have read ahead. It has room
 * for the batches of any release, which go up to half of it. */
static inline size_t trace_reading_room(size_t ranks)
{
    return ((size_t)4 << 20) + 512 * ranks;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "headers are stored as they are in memory");
