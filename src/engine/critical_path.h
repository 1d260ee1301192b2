/* The critical path.
 *
 * Each event is scheduled by exactly one earlier event: the last thing that it waited for. Going
 * back from the event that ends the run therefore cuts the whole run into delays, each with a
 * cause and a call site. A path is that chain up to some moment. Paths share their beginnings, and
 * only totals are kept, so memory does not grow with the length of a run. NULL is the empty path.
 */
#pragma once

#include "base/pool.h"
#include "base/simtime.h"
#include "event/cause.h"
#include "event/site.h"

#include <glib.h>
#include <stdbool.h>

enum { PATH_TOTALS = 9 };

/* The newest totals, in two cache lines, so that a delay touches no older step. */
struct path {
    struct path *before;
    uint32_t references;
    uint32_t count : 4;
    uint32_t until_merge : 28;  /* steps that may follow before like totals are merged */
    uint32_t keys[PATH_TOTALS]; /* each a site and a cause; 0 if unused */
    sim_time totals[PATH_TOTALS];
};

struct path_part {
    enum cause cause;
    site_id site;
    sim_time duration;
};

static inline struct path *path_hold(struct path *path)
{
    if (path)
        path->references++;
    return path;
}

/* For path_release only. */
void path_free(struct path *path);

static inline void path_release(struct path *path)
{
    if (path && --path->references == 0)
        path_free(path);
}

static inline bool path_is_unshared(const struct path *path)
{
    return path && path->references == 1;
}

/* An unshared path with the same totals. */
struct path *path_copy(const struct path *path);

/* Adds a delay to an unshared path. */
void path_add(struct path *path, struct path_part delay);

/* `before`, whose reference it takes over, and one more delay, which may be empty. A negative
 * one takes back an earlier delay. */
struct path *path_extend(struct path *before, struct path_part delay);

/* Its total for each cause and site, as struct path_part, longest first. */
GArray *path_parts(const struct path *path);
