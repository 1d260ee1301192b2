#include "mpi/rma/memory.h"

#include "base/common.h"
#include "event/rma.h"
#include "mpi/rma/check_hooks.h"
#include "mpi/rma/registration.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, LEAST_MAPPED = 128 * 1024, MOST_ALIGNMENT = 1 << 30 };

static struct pool regions = POOL_OF(struct region);
static struct pool attachments = POOL_OF(struct attachment);

struct rma_process *rma_process(void)
{
    struct process *process = process_current();
    if (!process->rma)
        process->rma = g_new0(struct rma_process, 1);
    return process->rma;
}

static void *made_up_address(int64_t size)
{
    static uint64_t next = UINT64_C(1) << 62;
    uint64_t address = next;
    next += ((uint64_t)size / PAGE + 2) * PAGE;
    return (void *)(uintptr_t)address;
}

static void *map(int64_t size, int64_t alignment)
{
    size_t slack = alignment > PAGE ? (size_t)alignment : 0;
    size_t length = ((size_t)size + PAGE - 1) / PAGE * PAGE;
    char *start = mmap(NULL, length + slack, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (!slack)
        return start;
    size_t before = -(uintptr_t)start % (size_t)alignment;
    if (before)
        munmap(start, before);
    munmap(start + before + length, slack - before);
    return start + before;
}

void *memory_obtain_common(int64_t size, int64_t alignment, bool dense)
{
    return ranks_are_processes ? common_allocate_zeros((size_t)size, (size_t)alignment)
                               : memory_obtain(size, alignment, dense);
}

void *memory_obtain(int64_t size, int64_t alignment, bool dense)
{
    if (!mpi.payload)
        return made_up_address(size);
    void *base;
    if (size >= LEAST_MAPPED) {
        base = map(size, alignment);
        if (base && dense)
            madvise(base, (size_t)size, MADV_HUGEPAGE);
        return base;
    }
    if (posix_memalign(&base, (size_t)alignment, (size_t)MAX(size, 1)) != 0)
        return NULL;
    return memset(base, 0, (size_t)size);
}

void memory_release(void *base, int64_t size)
{
    if (!mpi.payload || !base)
        return;
    rank_lose_memory(base, (size_t)size);
    if (size >= LEAST_MAPPED && !common_holds(base))
        munmap(base, (size_t)size);
    else
        free(base);
}

int64_t memory_alignment(const struct info *info, int64_t least)
{
    const char *text = info_get(info, "mpi_minimum_memory_alignment");
    gint64 asked;
    if (!text || !g_ascii_string_to_signed(text, 10, least, MOST_ALIGNMENT, &asked, NULL))
        return least;
    return INT64_C(1) << g_bit_storage((gulong)asked - 1);
}

const struct region *memory_region_of(struct range range)
{
    return (const struct region *)range_tree_containing(rma_process()->regions, range);
}

static bool is_in_host(struct range_node *node, G_GNUC_UNUSED void *context)
{
    return !((struct region *)node)->device;
}

bool memory_is_on_device(const struct buffer *buffer)
{
    const struct rma_process *rma = process_current()->rma;
    return rma && rma->device_regions &&
           range_tree_visit(rma->regions, buffer_range(buffer), is_in_host, NULL);
}

static struct region *add_region(enum region_kind kind, void *base, int64_t size, bool device)
{
    struct region *region = pool_take(&regions);
    *region = (struct region){.node.range = address_range(base, MAX(size, 1)),
                              .kind = kind,
                              .device = device,
                              .site = engine.site,
                              .size = size};
    if (!memory_region_of(region->node.range))
        region->registered = size;
    range_tree_add(&rma_process()->regions, &region->node);
    rma_process()->device_regions += device;
    rank_gain_memory(base, (size_t)size);
    spend(registration_add(region->registered));
    return region;
}

static void remove_region(struct region *region)
{
    range_tree_remove(&rma_process()->regions, &region->node);
    rma_process()->device_regions -= region->device;
    spend(registration_remove(region->registered));
    pool_give(&regions, region);
}

struct region *memory_expose(struct rma_window *window, void *base, int64_t size)
{
    if (size == 0)
        return NULL;
    rma_memory_event_emit(&(struct rma_memory_event){RMA_MEMORY_WINDOW, window->place.rank, size});
    if (mpi.check)
        check_on_expose(window, address_range(base, size));
    return add_region(REGION_WINDOW, base, size, window->device);
}

void memory_conceal(struct rma_window *window, struct region *region)
{
    if (!region)
        return;
    rma_memory_event_emit(
        &(struct rma_memory_event){RMA_MEMORY_WINDOW, window->place.rank, -region->size});
    if (mpi.check)
        check_on_conceal(window, region->node.range);
    remove_region(region);
}

int memory_allocate(int64_t size, const struct info *info, void **base)
{
    if (size < 0)
        return mpi_error(MPI_ERR_ARG, "was given a negative size, %" PRId64, size);
    void *block = memory_obtain(size, memory_alignment(info, 16), false);
    if (!block)
        return mpi_error(MPI_ERR_NO_MEM, "cannot allocate %" PRId64 " bytes", size);
    add_region(REGION_BLOCK, block, size, false);
    *base = block;
    return MPI_SUCCESS;
}

static bool is_not_block_at(struct range_node *node, void *base)
{
    return ((struct region *)node)->kind != REGION_BLOCK || node->range.begin != (int64_t)base;
}

int memory_free(void *base)
{
    if (!base)
        return MPI_SUCCESS;
    struct region *block = (struct region *)range_tree_visit(
        rma_process()->regions, address_range(base, 1), is_not_block_at, base);
    if (!block)
        return mpi_error(MPI_ERR_BASE,
                         "was given memory that is not from MPI_Alloc_mem, or is already free");
    memory_release(base, block->size);
    remove_region(block);
    return MPI_SUCCESS;
}

static int require_dynamic(const struct rma_window *window)
{
    if (window_is_dynamic(window))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_RMA_FLAVOR,
                     "needs a window from MPI_Win_create_dynamic; this one was created at %s",
                     site_describe(window->shared->site));
}

int memory_attach(struct rma_window *window, void *base, int64_t size)
{
    MPI_TRY(require_dynamic(window));
    if (size < 0)
        return mpi_error(MPI_ERR_SIZE, "was given a negative size, %" PRId64, size);
    if (size == 0) {
        window->empty_attachments++;
        return MPI_SUCCESS;
    }
    struct range range = address_range(base, size);
    if (!base || range_is_empty(range))
        return mpi_error(MPI_ERR_RMA_ATTACH, "cannot attach %" PRId64 " bytes at %p", size, base);
    const struct attachment *other =
        (const struct attachment *)range_tree_overlapping(window->attached, range);
    if (other)
        return mpi_error(MPI_ERR_RMA_ATTACH, "overlaps the memory that was attached at %s",
                         site_describe(other->region->site));
    struct attachment *attachment = pool_take(&attachments);
    *attachment = (struct attachment){{.range = range}, memory_expose(window, base, size)};
    range_tree_add(&window->attached, &attachment->node);
    return MPI_SUCCESS;
}

static void detach(struct rma_window *window, struct range_node *node)
{
    range_tree_remove(&window->attached, node);
    memory_conceal(window, ((struct attachment *)node)->region);
    pool_give(&attachments, node);
}

int memory_detach(struct rma_window *window, const void *base)
{
    MPI_TRY(require_dynamic(window));
    struct range_node *node = range_tree_overlapping(window->attached, address_range(base, 1));
    if (node && node->range.begin == (int64_t)base)
        detach(window, node);
    else if (window->empty_attachments > 0)
        window->empty_attachments--;
    else
        return mpi_error(MPI_ERR_RMA_ATTACH, "was given an address at which nothing is attached");
    return MPI_SUCCESS;
}

void memory_detach_all(struct rma_window *window)
{
    while (window->attached)
        detach(window, window->attached);
}
