/* Not a GHashTable, since the recorder is built without GLib. */
#include "trace/codec/map.h"

#include "trace/codec/bytes.h"

#include <stdlib.h>

static struct map_entry *place_of(const struct map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t index = (uint32_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & mask;
    return &map->entries[index];
}

int64_t *map_find(const struct map *map, uint64_t key)
{
    struct map_entry *entry = map->count ? place_of(map, key) : NULL;
    return entry && entry->key ? &entry->value : NULL;
}

static void enlarge(struct map *map)
{
    struct map old = *map;
    size_t capacity = 0;
    map->capacity = old.capacity ? 2 * old.capacity : 4;
    map->entries = trace_grow(NULL, &capacity, map->capacity, sizeof *map->entries);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *place_of(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

int64_t *map_insert(struct map *map, uint64_t key)
{
    int64_t *known = map_find(map, key);
    if (known)
        return known;
    if (map->count >= map->capacity - map->capacity / 4)
        enlarge(map);
    struct map_entry *entry = place_of(map, key);
    entry->key = key;
    map->count++;
    return &entry->value;
}

void map_clear(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
