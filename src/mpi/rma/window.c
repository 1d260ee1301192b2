#include "mpi/rma/window.h"

#include "base/time_sum.h"
#include "event/rma.h"
#include "mpi/coll/coll.h"
#include "mpi/newcomm/create.h"
#include "mpi/object/object.h"
#include "mpi/rma/check_hooks.h"
#include "mpi/rma/epoch.h"
#include "mpi/rma/memory.h"
#include "mpi/rma/registration.h"

enum { PAGE = 4096, MOST_DENSE_SHARE = 1 << 20 };

static const struct coll_cost barrier = {.pattern = COLL_BARRIER};

/* What a rank brings to the creation of a window, and takes away. */
struct joining {
    const struct window_request *request;
    struct comm *comm;
    struct place place;
    site_id site;
    int64_t alignment, offset;
    struct rma_window *window;
    int failure;
};

static bool allocates(int flavor)
{
    return flavor == MPI_WIN_FLAVOR_ALLOCATE || flavor == MPI_WIN_FLAVOR_SHARED;
}

/* The segments of a shared window touch, unless the program has said that they need not. */
static int64_t segment_alignment(const struct window_request *request)
{
    if (request->flavor != MPI_WIN_FLAVOR_SHARED)
        return memory_alignment(request->info, CACHE_LINE);
    return window_hint_is_true(request->info, "alloc_shared_noncontig")
               ? memory_alignment(request->info, PAGE)
               : 1;
}

static int check_agreement(struct joining **all, int count)
{
    for (int i = 1; i < count; i++) {
        if (all[i]->request->flavor != all[0]->request->flavor)
            return mpi_error(MPI_ERR_RMA_FLAVOR,
                             "meets ranks that create different kinds of window, at %s and at %s",
                             site_describe(all[0]->site), site_describe(all[i]->site));
        if (all[0]->request->flavor == MPI_WIN_FLAVOR_SHARED &&
            all[i]->place.host != all[0]->place.host)
            return mpi_error(MPI_ERR_RMA_SHARED,
                             "needs ranks of one node, but ranks 0 and %d are on different ones\n"
                             "  MPI_Comm_split_type with MPI_COMM_TYPE_SHARED gives such ranks",
                             i);
    }
    return MPI_SUCCESS;
}

/* One block holds the segments of all ranks. */
static int allocate_segments(struct window_shared *shared, struct joining **all)
{
    int64_t total = 0, alignment = memory_alignment(all[0]->request->info, CACHE_LINE);
    bool overflow = false;
    for (int i = 0; i < shared->size && !overflow; i++) {
        alignment = MAX(alignment, all[i]->alignment);
        overflow =
            __builtin_add_overflow(total, -total & (all[i]->alignment - 1), &all[i]->offset) ||
            __builtin_add_overflow(all[i]->offset, all[i]->request->size, &total);
    }
    if (!overflow)
        shared->memory =
            memory_obtain_common(total, alignment, total / shared->size <= MOST_DENSE_SHARE);
    if (!shared->memory)
        return mpi_error(MPI_ERR_NO_MEM, "cannot allocate the memory of all %d ranks on this host",
                         shared->size);
    shared->memory_size = total;
    return MPI_SUCCESS;
}

static char *base_of(const struct window_shared *shared, const struct joining *member)
{
    if (!shared->memory)
        return member->request->base;
    /* An empty segment that stands alone has no address, as in MPICH. */
    bool alone = shared->flavor == MPI_WIN_FLAVOR_SHARED && member->alignment > 1;
    return alone && member->request->size == 0 ? NULL : (char *)shared->memory + member->offset;
}

static void note_nodes(struct window_shared *shared, const struct node_map *nodes)
{
    shared->notice_time = mpi.settings->rma_notice_time +
                          (nodes->node_count > 1 ? mpi.settings->rma_nic_notice_time : 0);
    for (int i = 0; i < shared->size; i++)
        shared->members[i].first_on_node = nodes->members[nodes->starts[nodes->node_of[i]]];
}

static void assemble(void **contributions, int count)
{
    static int windows_made;
    struct joining **all = (struct joining **)contributions;
    struct window_shared *shared =
        g_aligned_alloc0(1, sizeof *shared + (size_t)count * sizeof(struct rma_window), CACHE_LINE);
    shared->size = shared->references = count;
    shared->flavor = all[0]->request->flavor;
    shared->model = MPI_WIN_UNIFIED;
    shared->site = all[0]->site;
    int failure = check_agreement(all, count);
    if (!failure && allocates(shared->flavor))
        failure = allocate_segments(shared, all);
    if (failure) {
        for (int i = 0; i < count; i++)
            all[i]->failure = failure;
        g_aligned_free(shared);
        return;
    }
    shared->id = windows_made++;
    for (int i = 0; i < count; i++) {
        const struct window_request *request = all[i]->request;
        struct rma_window *window = all[i]->window = &shared->members[i];
        *window = (struct rma_window){
            .shared = shared,
            .base = base_of(shared, all[i]),
            .size = request->size,
            .unit = request->unit,
            .place = all[i]->place,
            .rank = i,
            .wake_at = -1,
            .unit_attribute = (int)request->unit,
        };
        window_set_hints(window, request->info, true);
    }
    note_nodes(shared, coll_nodes(all[0]->comm->shared));
    rma_window_event_emit(
        &(struct rma_window_event){shared->id, count, shared->site, engine_now()});
}

static int check_request(const struct window_request *request)
{
    if (comm_is_inter(request->comm))
        return mpi_error(MPI_ERR_COMM, "cannot make a window on an intercommunicator");
    if (request->size < 0)
        return mpi_error(MPI_ERR_SIZE, "was given a negative size, %" PRId64, request->size);
    if (request->unit <= 0)
        return mpi_error(MPI_ERR_DISP, "needs a positive displacement unit, not %" PRId64,
                         request->unit);
    if (request->flavor == MPI_WIN_FLAVOR_CREATE && request->size > 0 && !request->base)
        return mpi_error(MPI_ERR_ARG, "was given a null base for a window of %" PRId64 " bytes",
                         request->size);
    return MPI_SUCCESS;
}

static void set_up(const struct rma_window *window)
{
    const struct settings *set = mpi.settings;
    const struct window_shared *shared = window->shared;
    sim_time peers = time_product(shared->size, set->rma_window_peer_time);
    spend(set->rma_window_overhead + peers + (shared->memory ? set->rma_segment_overhead : 0));
}

int window_create(const struct window_request *request, struct rma_window **created)
{
    MPI_TRY(check_request(request));
    struct comm *comm = comm_dup_private(request->comm);
    struct joining mine = {.request = request,
                           .comm = comm,
                           .place = rank_current->place,
                           .site = engine.site,
                           .alignment = segment_alignment(request)};
    int64_t told = mpi.settings->rma_window_exchange;
    if (told > 0)
        coll_wait(comm, (struct coll_cost){.pattern = COLL_ALLGATHER, .bytes = told});
    coll_meet(comm, barrier, &mine, assemble);
    if (mine.failure) {
        comm_release(comm);
        return mine.failure;
    }
    struct rma_window *window = *created = mine.window;
    window->comm = comm;
    if (request->flavor == MPI_WIN_FLAVOR_SHARED)
        ranks_note_shared_memory();
    window->handle = handle_create(HANDLE_WIN, window);
    window->region = memory_expose(window, window->base, window->size);
    set_up(window);
    return MPI_SUCCESS;
}

int window_free(struct rma_window *window)
{
    MPI_TRY(epoch_require_closed(window));
    MPI_TRY(object_delete_attributes(window->handle));
    coll_wait(window->comm, barrier);
    poll_loop_forget();
    memory_detach_all(window);
    memory_conceal(window, window->region);
    if (mpi.check)
        check_on_free(window);
    object_free_handle(window->handle);
    comm_release(window->comm);
    if (window->hints)
        info_free(window->hints);
    window_shared_release(window->shared);
    return MPI_SUCCESS;
}

void window_shared_release(struct window_shared *shared)
{
    if (--shared->references > 0)
        return;
    for (int i = 0; i < shared->size; i++) {
        peers_clear(&shared->members[i].peers);
        g_free(shared->members[i].lock_queue);
    }
    memory_release(shared->memory, shared->memory_size);
    g_aligned_free(shared);
}

int window_check_rank(const struct rma_window *window, int rank)
{
    if ((rank >= 0 && rank < window->shared->size) || rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_RANK, "names rank %d, but the window has ranks 0 to %d", rank,
                     window->shared->size - 1);
}

int window_query(const struct rma_window *window, int rank, const struct rma_window **member)
{
    if (window->shared->flavor != MPI_WIN_FLAVOR_SHARED)
        return mpi_error(MPI_ERR_RMA_FLAVOR,
                         "needs a window from MPI_Win_allocate_shared; this one was created at %s",
                         site_describe(window->shared->site));
    MPI_TRY(window_check_rank(window, rank));
    if (rank == MPI_PROC_NULL) {
        rank = 0;
        while (rank < window->shared->size - 1 && window_member(window, rank)->size == 0)
            rank++;
    }
    *member = window_member(window, rank);
    return MPI_SUCCESS;
}

void *rma_window_attribute(struct rma_window *window, int keyval)
{
    switch (keyval) {
    case MPI_WIN_BASE:
        return window->base;
    case MPI_WIN_SIZE:
        return &window->size;
    case MPI_WIN_DISP_UNIT:
        return &window->unit_attribute;
    case MPI_WIN_CREATE_FLAVOR:
        return &window->shared->flavor;
    default:
        return &window->shared->model;
    }
}
