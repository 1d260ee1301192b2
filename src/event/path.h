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

struct path {
    struct path *before;
    sim_time duration;
    uint32_t references;
    site_id site;
    uint32_t until_merge; /* steps that may follow before like steps are merged */
    enum cause cause;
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

void path_release(struct path *path);

/* A new path: `before`, whose reference it takes over, and one more delay. */
struct path *path_extend(struct path *before, enum cause cause, site_id site, sim_time duration);

/* Its total for each cause and site, as struct path_part, longest first. */
GArray *path_parts(const struct path *path);
