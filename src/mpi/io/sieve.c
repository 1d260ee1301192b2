#include "mpi/io/sieve.h"

/* The defaults of Open MPI's POSIX layer. */
enum {
    OMPIO_CLOSE_SPACING = 4096,
    OMPIO_BUFFER = 64 << 20,
    OMPIO_LARGEST_CALL = 512 << 20,
    OMPIO_MOST_VECTORS = 1024,
};

enum { USUAL_STRIPE = 1 << 20 };

static void choose_as_romio(struct sieve *sieve), choose_as_ompio(struct sieve *sieve);

struct sieve sieve_make(struct sieve_input input)
{
    struct sieve sieve = {.of = input,
                          .method = SIEVE_WHOLE,
                          .position = input.footprint->data.begin,
                          .last_end = -1};
    if (!range_is_empty(input.footprint->data))
        (input.style == SIEVE_STYLE_OMPIO ? choose_as_ompio : choose_as_romio)(&sieve);
    return sieve;
}

static bool goes_by_stripes(const struct sieve *sieve)
{
    return sieve->of.write && sieve->of.style == SIEVE_STYLE_STRIPES;
}

static void choose_as_romio(struct sieve *sieve)
{
    const struct footprint *footprint = sieve->of.footprint;
    const struct hints *hints = sieve->of.hints;
    bool write = sieve->of.write, plain_memory = type_is_contiguous(sieve->of.memory_type);
    if (plain_memory && footprint->contiguous)
        return;
    if ((write ? hints->ds_write : hints->ds_read) == HINT_DISABLE || !footprint->ordered) {
        sieve->method = SIEVE_RUNS;
        return;
    }
    bool one_run = plain_memory &&
                   type_run_at(footprint->type, footprint->data.begin).end >= footprint->data.end;
    sieve->locks = write;
    sieve->reads_first = write && !footprint->contiguous && !one_run;
    sieve->method = one_run && !goes_by_stripes(sieve) ? SIEVE_WHOLE : SIEVE_WINDOWS;
    sieve->buffer_size = write ? hints->ind_wr_buffer_size : hints->ind_rd_buffer_size;
    if (goes_by_stripes(sieve))
        sieve->buffer_size = hints->striping_unit ? hints->striping_unit : USUAL_STRIPE;
}

/* The positions around one that are contiguous both in the file and in memory. */
static struct range piece_at(const struct sieve *sieve, int64_t position)
{
    struct range data = sieve->of.footprint->data;
    struct range in_memory = type_run_at(sieve->of.memory_type, position - data.begin);
    in_memory.end = data.begin + MIN(in_memory.end, range_length(data));
    in_memory.begin += data.begin;
    return range_intersect(in_memory, type_run_at(sieve->of.footprint->type, position));
}

static int64_t count_pieces(const struct sieve *sieve)
{
    const struct footprint *footprint = sieve->of.footprint;
    if (type_is_contiguous(sieve->of.memory_type))
        return footprint_pieces(footprint, footprint->data);
    int64_t count = 0;
    for (int64_t at = footprint->data.begin; at < footprint->data.end; count++)
        at = piece_at(sieve, at).end;
    return count;
}

/* Open MPI's test, on the offsets at which the first and the last of the pieces begin. */
static bool are_close(int64_t pieces, int64_t first, int64_t last)
{
    int64_t spacing = (last - first) / pieces;
    return spacing > 0 && spacing <= OMPIO_CLOSE_SPACING;
}

static void choose_as_ompio(struct sieve *sieve)
{
    const struct footprint *footprint = sieve->of.footprint;
    sieve->method = sieve->of.nonblocking ? SIEVE_RUNS : SIEVE_VECTORS;
    sieve->buffer_size = OMPIO_BUFFER;
    if (sieve->of.write || sieve->of.nonblocking || !footprint->ordered)
        return;
    int64_t last = footprint_offset_of(footprint, piece_at(sieve, footprint->data.end - 1).begin);
    if (are_close(count_pieces(sieve), footprint->span.begin, last))
        sieve->method = SIEVE_WINDOWS;
}

bool sieve_join_runs(GArray *runs)
{
    struct range *all = (struct range *)runs->data;
    if (runs->len < 2 || !are_close(runs->len, all[0].begin, all[runs->len - 1].begin))
        return false;
    unsigned last = 0;
    for (unsigned i = 1; i < runs->len; i++)
        if (all[i].end - all[last].begin <= OMPIO_BUFFER)
            all[last].end = all[i].end;
        else
            all[++last] = all[i];
    g_array_set_size(runs, last + 1);
    return true;
}

static struct sieve_step next_window(const struct sieve *sieve, int64_t offset)
{
    const struct footprint *footprint = sieve->of.footprint;
    int64_t left = footprint->span.end - offset, room = sieve->buffer_size;
    if (goes_by_stripes(sieve))
        room -= offset % sieve->buffer_size;
    /* To finish a piece that the last window cut, ROMIO measures from the start of that piece. */
    if (!sieve->of.write && offset == sieve->last_end && sieve->of.style != SIEVE_STYLE_OMPIO)
        left += sieve->position - piece_at(sieve, sieve->position).begin;
    int64_t end = offset + MIN(left, room);
    return (struct sieve_step){{offset, end},
                               {sieve->position, footprint_position_of(footprint, end)}};
}

static int64_t end_of_vector(const struct sieve *sieve, int64_t offset)
{
    const struct footprint *footprint = sieve->of.footprint;
    int64_t end = sieve->position;
    int64_t room = OMPIO_LARGEST_CALL - (end - footprint->data.begin) % OMPIO_LARGEST_CALL;
    int64_t limit = MIN(footprint->data.end, end + room);
    for (int i = 0; i < OMPIO_MOST_VECTORS && end < limit &&
                    footprint_offset_of(footprint, end) - offset == end - sieve->position;
         i++)
        end = piece_at(sieve, end).end;
    return MIN(end, limit);
}

static struct sieve_step next_run(const struct sieve *sieve, int64_t offset)
{
    int64_t end = sieve->of.footprint->data.end;
    if (sieve->method == SIEVE_RUNS)
        end = piece_at(sieve, sieve->position).end;
    else if (sieve->method == SIEVE_VECTORS)
        end = end_of_vector(sieve, offset);
    return (struct sieve_step){{offset, offset + end - sieve->position}, {sieve->position, end}};
}

bool sieve_next(struct sieve *sieve, struct sieve_step *step)
{
    if (sieve->position >= sieve->of.footprint->data.end)
        return false;
    int64_t offset = footprint_offset_of(sieve->of.footprint, sieve->position);
    *step = (sieve->method == SIEVE_WINDOWS ? next_window : next_run)(sieve, offset);
    sieve->position = step->data.end;
    sieve->last_end = step->range.end;
    return true;
}
