#include "mpi/rma/bounds.h"

#include "mpi/core/describe.h"
#include "mpi/rma/memory.h"
#include "rank/owner.h"

/* The bytes of a buffer at `start`, from its type's true bounds. False if they overflow. */
static bool extent_at(int64_t start, const struct buffer *buffer, struct range *bytes)
{
    const struct datatype *type = buffer->type;
    int64_t last;
    return !__builtin_mul_overflow(buffer->count - 1, type->extent, &last) &&
           !__builtin_add_overflow(start, type->true_bounds.begin, &bytes->begin) &&
           !__builtin_add_overflow(start, type->true_bounds.end, &bytes->end) &&
           !__builtin_add_overflow(bytes->begin, MIN(last, 0), &bytes->begin) &&
           !__builtin_add_overflow(bytes->end, MAX(last, 0), &bytes->end);
}

struct search {
    const struct rma_window *target;
    int64_t base;
    bool writes;
    struct range gap; /* the first bytes that are not attached */
    const struct range_node *straddled[2];
};

static bool allows_unattached(void)
{
    return mpi.settings->rma_unattached == RMA_UNATTACHED_ALLOW;
}

static bool may_cross_gap(const struct search *search)
{
    const struct process *owner = window_process(search->target);
    return allows_unattached() &&
           ((owner->rma && range_tree_containing(owner->rma->regions, search->gap)) ||
            owner_may_access(owner->rank, search->gap, search->writes));
}

static bool search_run(struct search *search, struct range run)
{
    const struct range_node *previous = NULL;
    while (!range_is_empty(run)) {
        const struct range_node *node = range_tree_overlapping(search->target->attached, run);
        if (!node || node->range.begin > run.begin) {
            search->gap = (struct range){run.begin, node ? node->range.begin : run.end};
            if (!may_cross_gap(search))
                return false;
            previous = NULL;
            run.begin = search->gap.end;
            continue;
        }
        if (previous) {
            search->straddled[0] = previous;
            search->straddled[1] = node;
        }
        previous = node;
        run.begin = node->range.end;
    }
    return true;
}

static bool search_runs(struct strided runs, void *context)
{
    struct search *search = context;
    for (int64_t i = 0; i < runs.count; i++) {
        int64_t begin = search->base + runs.offset + i * runs.stride;
        if (!search_run(search, (struct range){begin, begin + runs.length}))
            return false;
    }
    return true;
}

static bool is_reachable(const struct rma_window *target, const struct buffer *remote, bool writes,
                         struct search *search)
{
    *search = (struct search){.target = target, .base = (int64_t)remote->base, .writes = writes};
    return range_tree_containing(target->attached, buffer_range(remote)) ||
           datatype_walk(remote->type, (struct range){0, buffer_size(remote)}, search_runs, search);
}

static int refuse_unattached(const struct rma_window *target, const struct buffer *remote,
                             const char *verb, struct range gap)
{
    struct range bytes = buffer_range(remote);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "%s memory that is not attached to rank %d's window\n"
                    "  the access is bytes [0x%" PRIx64 ", 0x%" PRIx64 "), of which [0x%" PRIx64
                    ", 0x%" PRIx64 ") is not attached; the window was created at %s\n",
                    verb, describe_rank(target->place.rank), bytes.begin, bytes.end, gap.begin,
                    gap.end, site_describe(target->shared->site));
    const struct attachment *near =
        (const struct attachment *)range_tree_overlapping(target->attached, bytes);
    if (near)
        g_string_append_printf(
            text, "  the region attached at %s is [0x%" PRIx64 ", 0x%" PRIx64 ")\n",
            site_describe(near->region->site), near->node.range.begin, near->node.range.end);
    g_string_append(text, allows_unattached()
                              ? "  rma.unattached=allow does not reach it: that rank could not "
                                "do the same to it itself\n"
                              : "  if that memory is the target's own, as with OpenCoarrays, try "
                                "--set rma.unattached=allow\n");
    return mpi_error(MPI_ERR_RMA_RANGE, "%s  address 0x%" PRIx64 ", %" PRId64 " x %s", text->str,
                     (int64_t)remote->base, remote->count, datatype_describe(remote->type));
}

static int refuse_range(const struct rma_window *target, int64_t displacement, const char *verb,
                        const struct buffer *remote, const struct range *bytes)
{
    g_autofree char *access =
        bytes ? g_strdup_printf("bytes [%" PRId64 ", %" PRId64 ")", bytes->begin, bytes->end)
              : g_strdup("beyond any address");
    bool negative = displacement < 0 && !window_is_dynamic(target);
    return mpi_error(
        negative ? MPI_ERR_DISP : MPI_ERR_RMA_RANGE,
        "%s %s of rank %d's window\n"
        "  the access is %s; the window, created at %s, is [0, %" PRId64 ")\n"
        "  displacement %" PRId64 " x unit %" PRId64 ", %" PRId64 " x %s",
        verb, negative || (bytes && bytes->begin < 0) ? "before the start" : "past the end",
        describe_rank(target->place.rank), access, site_describe(target->shared->site),
        target->size, displacement, target->unit, remote->count, datatype_describe(remote->type));
}

int bounds_locate(const struct rma_window *target, int64_t displacement, enum bounds_use use,
                  struct buffer *remote)
{
    const char *verb = (const char *[]){"reads", "writes", "updates"}[use];
    int64_t start;
    struct range bytes;
    if (__builtin_mul_overflow(displacement, target->unit, &start) ||
        !extent_at(start, remote, &bytes))
        return refuse_range(target, displacement, verb, remote, NULL);
    remote->base = (char *)((uintptr_t)target->base + (uintptr_t)start);
    if (!window_is_dynamic(target))
        return displacement >= 0 && range_contains((struct range){0, target->size}, bytes)
                   ? MPI_SUCCESS
                   : refuse_range(target, displacement, verb, remote, &bytes);
    /* A trace may not know where an address pointed, as when a datatype holds it. */
    struct search search;
    return !mpi.payload || is_reachable(target, remote, use != BOUNDS_READ, &search)
               ? MPI_SUCCESS
               : refuse_unattached(target, remote, verb, search.gap);
}

int bounds_recheck(const struct rma_operation *operation)
{
    struct search search;
    if (is_reachable(operation->target, &operation->remote, operation->bytes_out > 0, &search))
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_RMA_RANGE,
                     "completes an operation whose memory rank %d %s before it arrived\n"
                     "  the operation was started at %s",
                     describe_rank(operation->target->place.rank),
                     allows_unattached() ? "freed" : "detached", site_describe(operation->site));
}

bool bounds_find_straddle(const struct rma_window *target, const struct buffer *remote,
                          const struct range_node *regions[2])
{
    struct search search;
    is_reachable(target, remote, false, &search);
    regions[0] = search.straddled[0];
    regions[1] = search.straddled[1];
    return regions[0] != NULL;
}
