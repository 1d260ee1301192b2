#include "event/path.h"

enum { LEAST_MERGE_INTERVAL = 64, MERGE_SLOTS = 256 };

static struct pool steps = POOL_OF(struct path);

void path_release(struct path *path)
{
    while (path && --path->references == 0) {
        struct path *before = path->before;
        pool_give(&steps, path);
        path = before;
    }
}

/* Merges like steps wherever no other path can tell: between the points at which paths part.
 * Returns how many steps remain. */
static uint32_t merge_like_steps(struct path *path)
{
    struct slot {
        struct path *step;
        uint32_t stretch;
    } slots[MERGE_SLOTS] = {{NULL, 0}};
    uint32_t stretch = 1, remaining = 0;
    for (struct path **link = &path, *step; (step = *link);) {
        stretch += step->references > 1;
        struct slot *slot = &slots[(step->site * CAUSE_COUNT + step->cause) % MERGE_SLOTS];
        if (slot->stretch == stretch && slot->step->site == step->site &&
            slot->step->cause == step->cause) {
            slot->step->duration += step->duration;
            *link = step->before;
            pool_give(&steps, step);
        } else {
            *slot = (struct slot){step, stretch};
            link = &step->before;
            remaining++;
        }
    }
    return remaining;
}

/* Renews the allowance of every step, or each branch from an old one would merge again at once. */
static void merge(struct path *path)
{
    uint32_t allowance = merge_like_steps(path) + LEAST_MERGE_INTERVAL;
    for (; path; path = path->before)
        path->until_merge = allowance;
}

struct path *path_extend(struct path *before, enum cause cause, site_id site, sim_time duration)
{
    if (before && before->until_merge == 0)
        merge(before);
    struct path *path = pool_take(&steps);
    uint32_t until_merge = before ? before->until_merge - 1 : LEAST_MERGE_INTERVAL;
    *path = (struct path){before, duration, 1, site, until_merge, cause};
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
        g_array_append_vals(parts, &(struct path_part){path->cause, path->site, path->duration}, 1);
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
