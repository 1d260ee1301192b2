#include "mpi/io/sieve.h"

struct sieve sieve_make(const struct footprint *footprint, const struct datatype *memory_type,
                        bool write, const struct hints *hints)
{
    struct sieve sieve = {.footprint = footprint,
                          .memory_type = memory_type,
                          .write = write,
                          .method = SIEVE_WHOLE,
                          .buffer_size =
                              write ? hints->ind_wr_buffer_size : hints->ind_rd_buffer_size,
                          .position = footprint->data.begin,
                          .last_end = -1};
    bool plain_memory = type_is_contiguous(memory_type);
    if (range_is_empty(footprint->data) || (plain_memory && footprint->contiguous))
        return sieve;
    if ((write ? hints->ds_write : hints->ds_read) == HINT_DISABLE || !footprint->ordered) {
        sieve.method = SIEVE_RUNS;
        return sieve;
    }
    sieve.locks = write;
    if (!plain_memory ||
        type_run_at(footprint->type, footprint->data.begin).end < footprint->data.end) {
        sieve.method = SIEVE_WINDOWS;
        sieve.reads_first = write && !footprint->contiguous;
    }
    return sieve;
}

/* The positions around the next byte that are contiguous both in the file and in memory. */
static struct range piece_at(const struct sieve *sieve)
{
    struct range data = sieve->footprint->data;
    struct range in_memory = type_run_at(sieve->memory_type, sieve->position - data.begin);
    in_memory.end = data.begin + MIN(in_memory.end, range_length(data));
    in_memory.begin += data.begin;
    return range_intersect(in_memory, type_run_at(sieve->footprint->type, sieve->position));
}

static struct sieve_step next_window(const struct sieve *sieve, int64_t offset)
{
    const struct footprint *footprint = sieve->footprint;
    int64_t left = footprint->span.end - offset;
    /* To finish a piece that the last window cut, ROMIO measures from the start of that piece. */
    if (!sieve->write && offset == sieve->last_end)
        left += sieve->position - piece_at(sieve).begin;
    int64_t end = offset + MIN(left, sieve->buffer_size);
    return (struct sieve_step){{offset, end},
                               {sieve->position, footprint_position_of(footprint, end)}};
}

bool sieve_next(struct sieve *sieve, struct sieve_step *step)
{
    const struct footprint *footprint = sieve->footprint;
    if (sieve->position >= footprint->data.end)
        return false;
    int64_t offset = footprint_offset_of(footprint, sieve->position);
    if (sieve->method == SIEVE_WINDOWS) {
        *step = next_window(sieve, offset);
    } else {
        int64_t end = sieve->method == SIEVE_WHOLE ? footprint->data.end : piece_at(sieve).end;
        *step =
            (struct sieve_step){{offset, offset + end - sieve->position}, {sieve->position, end}};
    }
    sieve->position = step->data.end;
    sieve->last_end = step->range.end;
    return true;
}
