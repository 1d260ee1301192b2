/* Names for a rank's addresses that are the same in every run: an allocation and an offset.
 *
 * Memory that MPI has been told about is one allocation. Elsewhere the models care only whether two
 * one-sided operations use the same address, so each such address is an allocation of its own. */
#pragma once

#include "trace/codec/map.h"
#include "trace/codec/schema.h"

struct memory_name {
    int64_t allocation, offset;
};

struct memory_names {
    struct memory_region *regions;
    size_t region_count, region_capacity;
    struct map loose; /* by address */
    int64_t last_allocation;
};

/* TRACE_UNNAMED outside the memory that MPI knows. */
struct memory_name memory_find(const struct memory_names *names, uintptr_t address);

/* The same, but it gives such an address a name. */
struct memory_name memory_name(struct memory_names *names, uintptr_t address);

/* MPI has allocated that memory, or has been given it. `window` is 0 for MPI_Alloc_mem. */
void memory_add(struct memory_names *names, uintptr_t base, int64_t size, int64_t window,
                bool allocated);

/* Forgets a window's memory at `base`, or all of it if that is 0. */
void memory_remove(struct memory_names *names, int64_t window, uintptr_t base);
