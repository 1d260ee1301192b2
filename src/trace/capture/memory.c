#include "trace/capture/memory.h"

#include "trace/codec/bytes.h"

/* Far more than a registration cache holds. Past it, the older addresses are forgotten. */
enum { MOST_LOOSE_ADDRESSES = 1 << 16 };

struct memory_region {
    uintptr_t base, size; /* base is 0 in a free slot */
    struct memory_name name;
    int64_t window;
    int64_t own_allocation; /* the slot's, for memory that MPI allocates; it is used again */
};

struct memory_name memory_find(const struct memory_names *names, uintptr_t address)
{
    for (size_t i = 0; i < names->region_count; i++) {
        const struct memory_region *region = &names->regions[i];
        uintptr_t offset = address - region->base;
        if (region->base && (offset < region->size || offset == 0))
            return (struct memory_name){region->name.allocation,
                                        region->name.offset + (int64_t)offset};
    }
    return (struct memory_name){TRACE_UNNAMED, 0};
}

static int64_t new_allocation(struct memory_names *names)
{
    return names->last_allocation = names->last_allocation % TRACE_MOST_ALLOCATIONS + 1;
}

struct memory_name memory_name(struct memory_names *names, uintptr_t address)
{
    struct memory_name name = memory_find(names, address);
    if (name.allocation != TRACE_UNNAMED)
        return name;
    if (names->loose.count == MOST_LOOSE_ADDRESSES)
        map_clear(&names->loose);
    int64_t *allocation = map_insert(&names->loose, address);
    if (!*allocation)
        *allocation = new_allocation(names);
    return (struct memory_name){*allocation, 0};
}

void memory_add(struct memory_names *names, uintptr_t base, int64_t size, int64_t window,
                bool allocated)
{
    if (!base)
        return;
    size_t slot = 0;
    while (slot < names->region_count && names->regions[slot].base)
        slot++;
    if (slot == names->region_count)
        names->regions = trace_grow(names->regions, &names->region_capacity, ++names->region_count,
                                    sizeof *names->regions);
    struct memory_region *region = &names->regions[slot];
    if (allocated && !region->own_allocation)
        region->own_allocation = new_allocation(names);
    region->name =
        allocated ? (struct memory_name){region->own_allocation, 0} : memory_name(names, base);
    region->base = base;
    region->size = (uintptr_t)size;
    region->window = window;
}

void memory_remove(struct memory_names *names, int64_t window, uintptr_t base)
{
    for (size_t i = 0; i < names->region_count; i++) {
        struct memory_region *region = &names->regions[i];
        if (region->window == window && (!base || region->base == base))
            region->base = 0;
    }
}
