#include "rank/owner.h"

#include "base/home.h"
#include "base/pool.h"
#include "base/range_tree.h"
#include "rank/image.h"
#include "rank/stack.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct owned_block {
    struct range_node node;
    const struct rank *owner;
};

static PER_PROCESS struct pool records = POOL_OF(struct owned_block);
static PER_PROCESS struct range_node *blocks;
static PER_PROCESS GMutex blocks_lock;

void owner_note_block(const void *block, size_t size)
{
    static PER_PROCESS bool noting; /* the pool's own blocks are not the program's */
    if (noting || !block || size == 0)
        return;
    noting = true;
    g_mutex_lock(&blocks_lock);
    struct owned_block *record = pool_take(&records);
    *record = (struct owned_block){{.range = {(int64_t)block, (int64_t)block + (int64_t)size}},
                                   rank_current};
    range_tree_add(&blocks, &record->node);
    g_mutex_unlock(&blocks_lock);
    noting = false;
}

void owner_forget_block(const void *block)
{
    g_mutex_lock(&blocks_lock);
    struct range_node *node =
        range_tree_overlapping(blocks, (struct range){(int64_t)block, (int64_t)block + 1});
    if (node) {
        range_tree_remove(&blocks, node);
        pool_give(&records, node);
    }
    g_mutex_unlock(&blocks_lock);
}

/* A copy of a block that has some of the bytes. Its owner is NULL if there is none. */
static struct owned_block block_within(struct range bytes)
{
    g_mutex_lock(&blocks_lock);
    const struct range_node *node = range_tree_overlapping(blocks, bytes);
    struct owned_block found = node ? *(const struct owned_block *)node : (struct owned_block){0};
    g_mutex_unlock(&blocks_lock);
    return found;
}

/* What the heap holds besides the ranks' blocks is free, or the simulator's. */
static bool is_mapped_outside_heap(struct range bytes, bool writes)
{
    g_autofree char *maps = NULL;
    if (!g_file_get_contents("/proc/self/maps", &maps, NULL, NULL))
        return false;
    for (char *rest = maps, *line; !range_is_empty(bytes) && (line = strsep(&rest, "\n"));) {
        char *at;
        uint64_t begin = g_ascii_strtoull(line, &at, 16);
        uint64_t end = *at ? g_ascii_strtoull(at + 1, &at, 16) : 0;
        if ((uint64_t)bytes.begin < begin || (uint64_t)bytes.begin >= end)
            continue;
        if (!g_str_has_prefix(at, writes ? " rw" : " r") || g_str_has_suffix(at, "[heap]"))
            return false;
        bytes.begin = (int64_t)end;
    }
    return range_is_empty(bytes);
}

bool owner_may_access(const struct rank *rank, struct range bytes, bool writes)
{
    if (range_overlaps(stacks_range(), bytes))
        return range_contains(stack_range(rank->place.rank), bytes);
    IN_PROCESS(rank->place.rank);
    struct owned_block block = block_within(bytes);
    if (block.owner)
        return block.owner == rank && range_contains(block.node.range, bytes);
    struct range globals = image_range_within(bytes);
    if (!range_is_empty(globals))
        return range_contains(globals, bytes);
    return is_mapped_outside_heap(bytes, writes);
}
