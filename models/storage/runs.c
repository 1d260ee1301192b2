#include "models/storage/runs.h"

static struct pool runs = POOL_OF(struct run);

static struct run *run_new(struct range range, int64_t bytes)
{
    struct run *run = pool_take(&runs);
    *run = (struct run){range, bytes, NULL};
    return run;
}

void runs_free(struct run *first)
{
    while (first) {
        struct run *next = first->next;
        pool_give(&runs, first);
        first = next;
    }
}

struct run *runs_add(struct range_map *map, struct range range, int64_t *added)
{
    struct range near = {range.begin - PAGE_BYTES,
                         range.end + MIN(PAGE_BYTES, INT64_MAX - range.end)};
    struct range hull = range;
    int64_t before = 0, rewritten = 0;
    struct run *first = range_map_first_overlap(map, near);
    for (struct run *run = first; run; run = range_map_first_overlap(map, near)) {
        if (run->bytes == range_length(run->range))
            rewritten += range_length(range_intersect(run->range, range));
        before += run->bytes;
        hull = range_hull(hull, run->range);
        near.begin = run->range.end;
        if (run != first) {
            range_map_remove(map, run);
            runs_free(run);
        }
    }
    if (!first)
        range_map_insert(map, first = run_new(hull, 0));
    first->range = hull;
    first->bytes = MIN(before + range_length(range) - rewritten, range_length(hull));
    *added = first->bytes - before;
    return first;
}

/* Returns the part before `offset`, which is in no map. The run keeps the rest. */
static struct run *split(struct run *run, int64_t offset)
{
    struct range head = {run->range.begin, offset};
    double density = (double)run->bytes / (double)range_length(run->range);
    int64_t bytes = MIN(run->bytes, (int64_t)(density * (double)range_length(head)));
    run->range.begin = offset;
    run->bytes -= bytes;
    return run_new(head, bytes);
}

struct run *runs_take(struct range_map *map, struct range range)
{
    struct run *run = range_map_first_overlap(map, range);
    if (!run)
        return NULL;
    if (run->range.begin < range.begin)
        range_map_insert(map, split(run, range.begin));
    if (run->range.end > range.end)
        return split(run, range.end);
    range_map_remove(map, run);
    return run;
}
