/* A map from integers to integers, small enough for each of a million ranks to have one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry {
        uint64_t key;
        int64_t value;
    } * entries;
    uint32_t count, capacity;
};

/* Keys are not 0. Find gives NULL for an absent key, and insert adds it with the value 0. The
 * pointer is good until the next insert. */
int64_t *map_find(const struct map *map, uint64_t key);
int64_t *map_insert(struct map *map, uint64_t key);
void map_clear(struct map *map);
