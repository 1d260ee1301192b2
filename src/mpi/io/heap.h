/* A binary heap of items, with the lowest key, and then the lowest id, at items[0]. GLib has
 * none, and a GSequence of 1,024 items takes five times as long to replace its first. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct heap_item {
    int64_t key;
    int64_t value;
    int id;
};

struct heap {
    struct heap_item *items;
    int count, capacity;
};

static inline bool heap_precedes(const struct heap_item *a, const struct heap_item *b)
{
    return a->key < b->key || (a->key == b->key && a->id < b->id);
}

static inline void heap_raise(struct heap *heap, int at, struct heap_item item)
{
    for (; at > 0 && heap_precedes(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static inline void heap_push(struct heap *heap, struct heap_item item)
{
    if (heap->count == heap->capacity) {
        heap->capacity = MAX(2 * heap->capacity, 2);
        heap->items = g_renew(struct heap_item, heap->items, heap->capacity);
    }
    heap_raise(heap, heap->count++, item);
}

static inline void heap_replace_first(struct heap *heap, struct heap_item item)
{
    int at = 0;
    for (int child; (child = 2 * at + 1) < heap->count; at = child) {
        child +=
            child + 1 < heap->count && heap_precedes(&heap->items[child + 1], &heap->items[child]);
        if (!heap_precedes(&heap->items[child], &item))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
}

static inline void heap_drop_first(struct heap *heap)
{
    heap->count--;
    heap_replace_first(heap, heap->items[heap->count]);
}
