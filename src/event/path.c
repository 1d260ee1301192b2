#include "event/path.h"

enum { LEAST_MERGE_INTERVAL = 8 };

static struct pool steps = POOL_OF(struct path);

/* References to one step that are not in its count yet. A copy's original is usually freed right
 * away, and then the step before both is never touched. Until then the original keeps it alive. */
static struct {
    struct path *step;
    uint32_t references;
} uncounted;

static void count_references(void)
{
    if (uncounted.references > 0)
        uncounted.step->references += uncounted.references;
    uncounted.references = 0;
}

static void hold_lazily(struct path *step)
{
    if (step != uncounted.step)
        count_references();
    uncounted.step = step;
    uncounted.references++;
}

void path_free(struct path *path)
{
    do {
        struct path *before = path->before;
        pool_give(&steps, path);
        path = before;
        if (path == uncounted.step && uncounted.references > 0) {
            uncounted.references--;
            return;
        }
    } while (path && --path->references == 0);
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

static struct path *add_step(struct path *before)
{
    if (before && before->until_merge == 0)
        merge(before);
    struct path *path = pool_take(&steps);
    *path = (struct path){.before = before, .references = 1, .until_merge = LEAST_MERGE_INTERVAL};
    if (before) {
        path->until_merge = before->until_merge;
        path->until_merge--;
    }
    return path;
}

/* The same path, with a newest step that no other shares. */
static struct path *own_copy(struct path *path)
{
    if (path->references == 1)
        return path;
    path->references--;
    struct path *copy = pool_take(&steps);
    *copy = *path;
    copy->references = 1;
    if (copy->before)
        hold_lazily(copy->before);
    return copy;
}

struct path *path_extend(struct path *before, enum cause cause, site_id site, sim_time duration)
{
    uint32_t key = site * CAUSE_COUNT + cause;
    unsigned index = 0, count = before ? before->count : 0;
    while (index < count && before->keys[index] != key)
        index++;
    struct path *path = before && index < PATH_TOTALS ? own_copy(before) : add_step(before);
    if (index == count) {
        index = path->count++;
        path->keys[index] = key;
        path->totals[index] = 0;
    }
    path->totals[index] += duration;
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
            uint32_t key = path->keys[i];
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
    return parts;
}
