/* The memory that MPI knows: windows, attached regions and blocks from MPI_Alloc_mem. All of it is
 * registered with the NIC while it lasts. */
#pragma once

#include "mpi/datatype/buffer.h"
#include "mpi/rma/poll_loop.h"

struct region {
    struct range_node node;
    enum region_kind { REGION_WINDOW, REGION_BLOCK } kind;
    bool device;
    site_id site;
    int64_t size;
    int64_t registered; /* bytes; 0 if an older region already held it */
};

struct attachment {
    struct range_node node;
    struct region *region;
};

struct rma_process {
    struct range_node *regions;
    int device_regions;
    struct registration_cache *registrations;
    struct remote_cache *cache;
    struct poll_loop poll_loop;
};

/* The running rank's. */
struct rma_process *rma_process(void);

static inline struct range address_range(const void *base, int64_t size)
{
    return (struct range){(int64_t)base, (int64_t)((uint64_t)base + (uint64_t)size)};
}

/* The addresses that a buffer's data lies within. */
static inline struct range buffer_range(const struct buffer *buffer)
{
    struct range span = datatype_span(buffer->type, buffer->count);
    return address_range((const void *)((uintptr_t)buffer->base + (uintptr_t)span.begin),
                         range_length(span));
}

/* Memory that reads as zeros, or NULL. A replay gets only an address. `dense` says that most of it
 * will be used. */
void *memory_obtain(int64_t size, int64_t alignment, bool dense);

/* The same, for the memory of several ranks. */
void *memory_obtain_common(int64_t size, int64_t alignment, bool dense);

void memory_release(void *base, int64_t size);

/* What the info key mpi_minimum_memory_alignment asks for, or `least` if that is more. */
int64_t memory_alignment(const struct info *info, int64_t least);

/* Make a part of a window known, and unknown again. They block. A size of 0 gives NULL. */
struct region *memory_expose(struct rma_window *window, void *base, int64_t size);
void memory_conceal(struct rma_window *window, struct region *region);

/* The running rank's region that holds all of a range, or NULL. */
const struct region *memory_region_of(struct range range);
bool memory_is_on_device(const struct buffer *buffer);

/* The MPI calls. They block. */
int memory_allocate(int64_t size, const struct info *info, void **base);
int memory_free(void *base);
int memory_attach(struct rma_window *window, void *base, int64_t size);
int memory_detach(struct rma_window *window, const void *base);

void memory_detach_all(struct rma_window *window);
