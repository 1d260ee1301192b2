#include "models/storage/range_map.h"

/* Ranges that overlap compare as equal, so that a search for one byte finds its record. */
static int by_position(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->begin >= b->end) - (a->end <= b->begin);
}

void range_map_insert(struct range_map *map, void *record)
{
    if (!map->tree)
        map->tree = g_tree_new(by_position);
    g_tree_insert(map->tree, record, record);
}

void range_map_remove(struct range_map *map, void *record)
{
    g_tree_remove(map->tree, record);
}

int range_map_count(const struct range_map *map)
{
    return map->tree ? g_tree_nnodes(map->tree) : 0;
}

void *range_map_first_ending_after(const struct range_map *map, int64_t offset)
{
    if (!map->tree || offset == INT64_MAX)
        return NULL;
    GTreeNode *node = g_tree_lower_bound(map->tree, &(struct range){offset, offset + 1});
    return node ? g_tree_node_key(node) : NULL;
}

void *range_map_last_beginning_before(const struct range_map *map, int64_t offset)
{
    if (!map->tree)
        return NULL;
    GTreeNode *after = g_tree_upper_bound(map->tree, &(struct range){offset - 1, offset});
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(map->tree);
    return node ? g_tree_node_key(node) : NULL;
}

void *range_map_first_overlap(const struct range_map *map, struct range range)
{
    struct range *first = range_map_first_ending_after(map, range.begin);
    return first && range_overlaps(*first, range) ? first : NULL;
}
