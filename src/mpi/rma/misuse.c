#include "mpi/rma/misuse.h"

#include "base/checksum.h"
#include "check/finding.h"
#include "mpi/core/describe.h"
#include "mpi/rma/bounds.h"
#include "mpi/rma/memory.h"

static void add_runs(char *first, struct strided runs, void *context)
{
    uint64_t *sum = context;
    for (int64_t i = 0; i < runs.count; i++)
        *sum = checksum_add(*sum, first + i * runs.stride, (size_t)runs.length);
}

static uint64_t checksum(const struct sealed_buffer *sealed)
{
    uint64_t sum = 0;
    buffer_walk(&sealed->buffer, (struct range){0, sealed->bytes}, add_runs, &sum);
    return sum;
}

void misuse_seal(struct sealed_buffer *sealed, const struct buffer *buffer, int64_t bytes)
{
    if (!mpi.payload || !buffer->type || bytes == 0)
        return;
    *sealed = (struct sealed_buffer){*buffer, bytes, 0};
    datatype_hold(buffer->type);
    misuse_reseal(sealed);
}

void misuse_reseal(struct sealed_buffer *sealed)
{
    if (sealed->buffer.type)
        sealed->sum = checksum(sealed);
}

void misuse_check_seal(const struct sealed_buffer *sealed, const struct deed *deed)
{
    struct finding finding = {FINDING_BUFFER_CHANGED, deed->site, deed->site};
    if (!sealed->buffer.type || checksum(sealed) == sealed->sum || !finding_is_new(finding))
        return;
    finding_report(
        finding,
        "%s: a buffer of %s was changed before the operation completed\n"
        "  the buffer is %" PRId64 " x %s\n"
        "  leave it alone until a flush, a wait for its request, or the end of the epoch",
        describe_caller(process_at(deed->rank), deed->site), call_rows[deed->call].name,
        sealed->buffer.count, datatype_describe(sealed->buffer.type));
}

void misuse_unseal(struct sealed_buffer *sealed)
{
    if (sealed->buffer.type)
        datatype_release(g_steal_pointer(&sealed->buffer.type));
}

static void report_span(const struct deed *deed, int owner, const struct region *first,
                        const struct region *second)
{
    struct finding finding = {FINDING_SPANS_REGIONS, deed->site, deed->site};
    if (!finding_is_new(finding))
        return;
    finding_report(finding,
                   "%s: one transfer of %s spans two registered regions of rank %d\n"
                   "  they are %" PRId64 " bytes from %s, and %" PRId64 " bytes from %s\n"
                   "  a NIC has a key for each: split the transfer, or register them as one",
                   describe_caller(process_at(deed->rank), deed->site), call_rows[deed->call].name,
                   describe_rank(owner), first->size, site_describe(first->site), second->size,
                   site_describe(second->site));
}

static void check_own_regions(const struct buffer *buffer, const struct deed *deed)
{
    if (!buffer->type || datatype_runs(buffer->type, buffer->count) != 1)
        return;
    struct range bytes = buffer_range(buffer);
    const struct region *first = memory_region_of((struct range){bytes.begin, bytes.begin + 1});
    if (!first || memory_region_of(bytes))
        return;
    const struct region *last = memory_region_of((struct range){bytes.end - 1, bytes.end});
    if (last)
        report_span(deed, deed->rank, first, last);
}

void misuse_check_regions(const struct rma_operation *operation, const struct deed *deed)
{
    check_own_regions(&operation->source, deed);
    check_own_regions(&operation->result, deed);
    const struct range_node *two[2];
    if (window_is_dynamic(operation->target) &&
        bounds_find_straddle(operation->target, &operation->remote, two))
        report_span(deed, operation->target->place.rank,
                    ((const struct attachment *)two[0])->region,
                    ((const struct attachment *)two[1])->region);
}

static void report_leak(site_id site, const char *what, const char *remedy)
{
    struct finding finding = {FINDING_LEAK, site, site};
    if (finding_is_new(finding))
        finding_report(finding, "%s: %s made here is left at MPI_Finalize\n  %s",
                       describe_caller(process_current(), site), what, remedy);
}

static bool report_block(struct range_node *node, G_GNUC_UNUSED void *context)
{
    const struct region *region = (const struct region *)node;
    if (region->kind == REGION_BLOCK)
        report_leak(region->site, "an MPI_Alloc_mem block", "free it with MPI_Free_mem");
    return true;
}

void misuse_report_leaks(void)
{
    const struct process *process = process_current();
    for (int i = 0; i < process->handle_count; i++) {
        const struct handle_slot *slot = &process->handles[i];
        if (slot->object && handle_kind_of(slot->handle) == HANDLE_WIN)
            report_leak(((const struct rma_window *)slot->object)->shared->site, "a window",
                        "free it with MPI_Win_free");
        if (slot->object && handle_kind_of(slot->handle) == HANDLE_REQUEST)
            report_leak(((const struct request *)slot->object)->site, "a request",
                        "complete it with a wait or a test, or free it with MPI_Request_free");
    }
    range_tree_visit(rma_process()->regions, RANGE_EVERYTHING, report_block, NULL);
}
