#include "rank/first_touch.h"

#include "rank/internal.h"
#include "rank/measure/host.h"
#include "rank/stretch.h"

/* Asking costs as much as a short copy. So of those, fewer are asked about while none faults. */
enum { LEAST_COUNTED = 1024, ALWAYS_COUNTED = 128 * 1024, MOST_PASSED = 64 };

struct filling first_touch_begin(const struct rank *owner, int64_t bytes)
{
    if (bytes < LEAST_COUNTED || !owner || !compute_is_measured() || !rank_is_main_thread())
        return (struct filling){0};
    struct rank *rank = rank_at(owner->place.rank);
    if (bytes < ALWAYS_COUNTED && rank->fillings_passed++ < rank->calm_fillings / 2)
        return (struct filling){0};
    rank->fillings_passed = 0;
    return (struct filling){rank, host_page_faults()};
}

void first_touch_end(const struct filling *filling)
{
    struct rank *rank = filling->rank;
    if (!rank)
        return;
    int64_t pages = host_page_faults() - filling->faults;
    rank->calm_fillings = pages > 0 ? 0 : (uint8_t)MIN(rank->calm_fillings + 1, 2 * MOST_PASSED);
    if (pages > 0)
        stretch_add_pages(rank, pages);
}
