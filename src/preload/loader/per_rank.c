#include "preload/loader/per_rank.h"

#include "base/home.h"

void *per_rank_get(struct per_rank *state)
{
    static PER_PROCESS GMutex lock; /* a rank's threads may ask together */
    void *record = per_rank_find(state);
    if (record)
        return record;
    g_mutex_lock(&lock);
    void **made = state->records ? NULL : g_new0(void *, (size_t)ranks_count());
    if (made && !g_atomic_pointer_compare_and_exchange(&state->records, NULL, made))
        g_free(made); /* a rank in another process was first */
    void **slot = &state->records[rank_of_thread()->place.rank];
    if (!*slot)
        *slot = g_malloc0(state->size);
    g_mutex_unlock(&lock);
    return *slot;
}
