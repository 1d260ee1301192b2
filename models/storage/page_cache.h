/* Data that a node or a server keeps in memory. The oldest makes room for the new. */
#pragma once

#include "engine/wait_list.h"
#include "models/storage/range_map.h"

struct page_cache {
    int64_t limit, used;
    GQueue segments; /* oldest first */
};

/* A part of one object. */
struct segment {
    struct range range;
    struct page_cache *cache;
    struct range_map *map; /* of all that the cache has of that object */
    struct rpc *fetching;  /* if not NULL, it is on its way, and takes no room yet */
    int64_t unread;        /* what has been fetched, and no call has asked for */
    struct wait_list waiting;
    GList in_cache;
};

/* The first part of `range` that no segment covers. */
struct range page_cache_first_gap(const struct range_map *map, struct range range);

void page_cache_keep(struct page_cache *cache, struct range_map *map, struct range range);

/* A segment for a gap that `rpc` fetches, and the end of that, which wakes its waiters. */
struct segment *page_cache_expect(struct page_cache *cache, struct range_map *map, struct range gap,
                                  struct rpc *rpc);
void page_cache_receive(struct segment *segment);

/* What is being fetched stays. */
void page_cache_forget(struct range_map *map, struct range range);
