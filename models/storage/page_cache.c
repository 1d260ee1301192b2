#include "models/storage/page_cache.h"

enum {
    MOST_SEGMENTS = 65536,
    LEAST_SEGMENTS = 64, /* data is dropped in pieces this much smaller than the cache */
};

static struct pool segments = POOL_OF(struct segment);

static int64_t charge_of(const struct segment *segment)
{
    return MAX(range_length(segment->range), segment->cache->limit / MOST_SEGMENTS);
}

static struct segment *segment_new(struct page_cache *cache, struct range_map *map,
                                   struct range range)
{
    struct segment *segment = pool_take(&segments);
    *segment = (struct segment){range, cache, map, .in_cache.data = segment};
    range_map_insert(map, segment);
    return segment;
}

static void leave_cache(struct segment *segment)
{
    g_queue_unlink(&segment->cache->segments, &segment->in_cache);
    segment->cache->used -= charge_of(segment);
}

static void drop(struct segment *segment)
{
    leave_cache(segment);
    range_map_remove(segment->map, segment);
    pool_give(&segments, segment);
}

/* May drop the segment itself. */
static void enter_cache(struct segment *segment)
{
    struct page_cache *cache = segment->cache;
    g_queue_push_tail_link(&cache->segments, &segment->in_cache);
    cache->used += charge_of(segment);
    while (cache->used > cache->limit)
        drop(cache->segments.head->data);
}

struct range page_cache_first_gap(const struct range_map *map, struct range range)
{
    const struct segment *segment;
    while ((segment = range_map_first_overlap(map, range)) && segment->range.begin <= range.begin)
        range.begin = segment->range.end;
    return (struct range){range.begin, segment ? segment->range.begin : range.end};
}

static bool can_grow(const struct segment *segment)
{
    return segment && !segment->fetching &&
           range_length(segment->range) < segment->cache->limit / LEAST_SEGMENTS;
}

/* Joins both neighbours, so that the order in which pieces come does not decide how many fit. */
static void fill_gap(struct page_cache *cache, struct range_map *map, struct range gap)
{
    struct segment *before = range_map_last_beginning_before(map, gap.begin),
                   *after = range_map_first_ending_after(map, gap.end);
    int64_t unread = 0;
    if (can_grow(after) && after->range.begin == gap.end) {
        gap.end = after->range.end;
        unread = after->unread;
        drop(after);
    }
    struct segment *segment = before;
    if (can_grow(before) && before->range.end == gap.begin) {
        leave_cache(before);
        before->range.end = gap.end;
    } else {
        segment = segment_new(cache, map, gap);
    }
    segment->unread += unread;
    enter_cache(segment);
}

void page_cache_keep(struct page_cache *cache, struct range_map *map, struct range range)
{
    if (cache->limit == 0)
        return;
    for (struct range gap; !range_is_empty(gap = page_cache_first_gap(map, range));
         range.begin = gap.end)
        fill_gap(cache, map, gap);
}

struct segment *page_cache_expect(struct page_cache *cache, struct range_map *map, struct range gap,
                                  struct rpc *rpc)
{
    struct segment *segment = segment_new(cache, map, gap);
    segment->fetching = rpc;
    segment->unread = range_length(gap);
    return segment;
}

void page_cache_receive(struct segment *segment)
{
    segment->fetching = NULL;
    wait_list_broadcast(&segment->waiting);
    enter_cache(segment);
}

/* What lies on either side of `range` stays. */
static void cut_out(struct segment *segment, struct range range)
{
    struct page_cache *cache = segment->cache;
    struct range_map *map = segment->map;
    struct range sides[] = {{segment->range.begin, range.begin}, {range.end, segment->range.end}};
    drop(segment);
    for (int i = 0; i < 2; i++)
        if (!range_is_empty(sides[i]))
            enter_cache(segment_new(cache, map, sides[i]));
}

void page_cache_forget(struct range_map *map, struct range range)
{
    for (struct segment *segment; (segment = range_map_first_overlap(map, range));) {
        int64_t end = segment->range.end;
        if (!segment->fetching)
            cut_out(segment, range);
        range.begin = end;
    }
}
