#include "engine/critical_path.h"

#include <assert.h>

enum { LEAST_MERGE_INTERVAL = 8, MOST_UNCOUNTED = 32 };

static struct pool steps = POOL_OF(struct path);

/* Older steps have mostly left the cache. Changes to their counts are made in a row, so that the
 * misses overlap, and in order, so that no count falls to 0 too soon. */
static struct {
    int count;
    struct change {
        struct path *step;
        int32_t references;
    } changes[MOST_UNCOUNTED];
} uncounted;

static void count_references(void)
{
    for (int i = 0; i < uncounted.count; i++)
        fetch_line(uncounted.changes[i].step);
    for (int i = 0; i < uncounted.count; i++) {
        struct path *step = uncounted.changes[i].step;
        step->references += (uint32_t)uncounted.changes[i].references;
        while (step && step->references == 0) {
            struct path *before = step->before;
            pool_give(&steps, step);
            if (before)
                before->references--;
            step = before;
        }
    }
    uncounted.count = 0;
}

static inline void count_later(struct path *step, int32_t references)
{
    if (!step)
        return;
    uncounted.changes[uncounted.count++] = (struct change){step, references};
    if (uncounted.count == MOST_UNCOUNTED)
        count_references();
}

void path_free(struct path *path)
{
    struct path *before = path->before;
    pool_give(&steps, path);
    count_later(before, -1);
}

/* Where a key's total was first seen, in the stretch with that number. */
struct sighting {
    sim_time *total;
    uint64_t stretch;
};

static struct sighting *sighting_of(uint32_t key)
{
    static GArray *sightings;
    if (!sightings)
        sightings = g_array_new(FALSE, TRUE, sizeof(struct sighting));
    if (key >= sightings->len)
        g_array_set_size(sightings, key + 1);
    return &g_array_index(sightings, struct sighting, key);
}

static void give_up_seen_totals(struct path *step, uint64_t stretch)
{
    for (unsigned i = 0; i < step->count;) {
        struct sighting *seen = sighting_of(step->keys[i]);
        if (seen->stretch != stretch) {
            *seen = (struct sighting){&step->totals[i++], stretch};
            continue;
        }
        *seen->total += step->totals[i];
        step->count--;
        step->keys[i] = step->keys[step->count];
        step->totals[i] = step->totals[step->count];
        step->keys[step->count] = 0;
    }
}

/* Merges like totals wherever no other path can tell: in the stretches between the points at which
 * paths part. */
static void merge(struct path *path)
{
    static uint64_t stretch;
    stretch++;
    count_references();
    path->until_merge = LEAST_MERGE_INTERVAL;
    for (struct path *first = path, **link = &first, *step; (step = *link);) {
        stretch += step->references > 1;
        give_up_seen_totals(step, stretch);
        if (step->count == 0) {
            *link = step->before;
            pool_give(&steps, step);
        } else {
            link = &step->before;
            path->until_merge++;
        }
    }
}

/* Moves the totals of a full, unshared path into a step before it. */
static void add_step(struct path *path)
{
    if (path->until_merge == 0)
        merge(path);
    struct path *before = pool_take(&steps);
    *before = *path;
    *path = (struct path){.before = before, .references = 1, .until_merge = before->until_merge};
    path->until_merge--;
}

struct path *path_copy(const struct path *path)
{
    static const struct path empty = {.until_merge = LEAST_MERGE_INTERVAL};
    struct path *copy = pool_take(&steps);
    *copy = path ? *path : empty;
    copy->references = 1;
    count_later(copy->before, 1);
    return copy;
}

/* The key's index plus 1, or 0. It has no branch, as where a key lies cannot be predicted. */
static inline unsigned position_of(const struct path *path, uint32_t key)
{
    typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));
    static_assert(PATH_TOTALS == 9, "two vectors and one more");
    const four *keys = (const four *)path->keys;
    four found = ((four)(keys[0] == key) & (four){1, 2, 3, 4}) |
                 ((four)(keys[1] == key) & (four){5, 6, 7, 8});
    found |= (four){found[2], found[3], found[0], found[1]};
    return found[0] | found[1] | (path->keys[8] == key) * 9U;
}

void path_add(struct path *path, struct path_part delay)
{
    uint32_t key = delay.site * CAUSE_COUNT + delay.cause + 1;
    unsigned position = position_of(path, key);
    if (position > 0) {
        path->totals[position - 1] += delay.duration;
        return;
    }
    if (path->count == PATH_TOTALS)
        add_step(path);
    path->keys[path->count] = key;
    path->totals[path->count++] = delay.duration;
}

struct path *path_extend(struct path *before, struct path_part delay)
{
    if (delay.duration == 0)
        return before;
    struct path *path = before;
    if (!path_is_unshared(before)) {
        path = path_copy(before);
        path_release(before);
    }
    path_add(path, delay);
    return path;
}

static int by_site_and_cause(const void *left, const void *right)
{
    const struct path_part *a = left, *b = right;
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (int)a->cause - (int)b->cause;
}

static int longest_first(const void *left, const void *right)
{
    const struct path_part *a = left, *b = right;
    return (a->duration < b->duration) - (a->duration > b->duration);
}

GArray *path_parts(const struct path *path)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct path_part));
    for (; path; path = path->before)
        for (unsigned i = 0; i < path->count; i++) {
            uint32_t key = path->keys[i] - 1;
            struct path_part part = {key % CAUSE_COUNT, key / CAUSE_COUNT, path->totals[i]};
            g_array_append_val(parts, part);
        }
    g_array_sort(parts, by_site_and_cause);
    struct path_part *part = (struct path_part *)parts->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < parts->len; i++) {
        if (kept > 0 && by_site_and_cause(&part[kept - 1], &part[i]) == 0)
            part[kept - 1].duration += part[i].duration;
        else
            part[kept++] = part[i];
    }
    g_array_set_size(parts, kept);
    g_array_sort(parts, longest_first);
    /* A part may have been moved away whole. */
    while (kept > 0 && part[kept - 1].duration == 0)
        kept--;
    g_array_set_size(parts, kept);
    return parts;
}
