#include "preload/loader/per_rank.h"

void *per_rank_get(struct per_rank *state)
{
    static GMutex lock; /* a rank's threads may ask together */
    void *record = per_rank_find(state);
    if (record)
        return record;
    g_mutex_lock(&lock);
    if (!state->records)
        state->records = g_new0(void *, (size_t)ranks_count());
    void **slot = &state->records[rank_current->place.rank];
    if (!*slot)
        *slot = g_malloc0(state->size);
    g_mutex_unlock(&lock);
    return *slot;
}
