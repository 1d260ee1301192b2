#include "models/node/cache.h"

void cache_add_user(struct cache *cache, struct cache_user *user)
{
    if (!cache->users)
        cache->users = g_ptr_array_new();
    g_ptr_array_add(cache->users, user);
}

/* While one core goes once round its footprint, another pushes out at most as much. One that has
 * rested while the whole cache was refilled no longer counts. */
static double demand_on(const struct cache *cache, int64_t footprint)
{
    double demand = 0;
    for (unsigned i = 0; i < cache->users->len; i++) {
        const struct cache_user *user = cache->users->pdata[i];
        if (cache->passed - user->seen <= cache->size)
            demand += (double)MIN(user->footprint, footprint);
    }
    return demand;
}

double cache_use(struct cache *cache, struct cache_user *user, int64_t bytes, int64_t footprint)
{
    if (cache->size == 0)
        return 0;
    cache->passed += (double)bytes;
    *user = (struct cache_user){footprint, cache->passed};
    double room = cache->size * CACHE_USABLE_SHARE;
    if ((double)footprint * cache->users->len <= room)
        return 1;
    return MIN(room / demand_on(cache, footprint), 1);
}
