#include "mpi/rma/window.h"
#include "replay/export/otf2/events.h"

struct unfinished {
    OTF2_RmaWinRef window;
    uint32_t target;
    uint64_t number;
};

/* Of one rank. What a call ends is noted at its beginning, while it can still be asked. */
struct one_sided {
    GArray *unfinished;
    OTF2_RmaWinRef window;
    OTF2_GroupRef group;
    uint64_t operations;
};

static struct one_sided *state_of(int rank)
{
    static struct one_sided *all;
    if (!all)
        all = g_new0(struct one_sided, (size_t)ranks_count());
    if (!all[rank].unfinished)
        all[rank].unfinished = g_array_new(FALSE, FALSE, sizeof(struct unfinished));
    return &all[rank];
}

static const struct rma_window *window_of(const struct call *call)
{
    int parameter = call_find(call->id, CALL_KIND_WIN);
    bool pointer =
        parameter >= 0 && call_rows[call->id].parameters[parameter].passing == CALL_POINTER;
    intptr_t given = call_argument(call, CALL_KIND_WIN);
    return handle_lookup(HANDLE_WIN, pointer ? *(const int *)given : (int)given);
}

static bool is_creation(const struct call *call)
{
    return call_has(call->id, CALL_KIND_COMM);
}

static uint32_t rank_or_all(const struct call *call)
{
    return call_has(call->id, CALL_KIND_TARGET) ? (uint32_t)call_argument(call, CALL_KIND_TARGET)
                                                : OTF2_UNDEFINED_UINT32;
}

static void put_operation(int rank, const struct call *call, struct one_sided *state)
{
    struct unfinished operation = {state->window, (uint32_t)call_argument(call, CALL_KIND_TARGET),
                                   ++state->operations};
    uint64_t bytes = (uint64_t)inspect_bytes(call, false, 0);
    bool fetches =
        call_find(call->id, CALL_KIND_BUFFER) < call_find_last(call->id, CALL_KIND_BUFFER);
    OTF2_RmaAtomicType type = call->id == CALL_Compare_and_swap
                                  ? OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                              : fetches ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE
                                        : OTF2_RMA_ATOMIC_TYPE_ACCUMULATE;
    if (call->id == CALL_Put || call->id == CALL_Rput)
        OTF2_EvtWriter_RmaPut(OTF2_NOW(rank), operation.window, operation.target, bytes,
                              operation.number);
    else if (call->id == CALL_Get || call->id == CALL_Rget)
        OTF2_EvtWriter_RmaGet(OTF2_NOW(rank), operation.window, operation.target, bytes,
                              operation.number);
    else
        OTF2_EvtWriter_RmaAtomic(OTF2_NOW(rank), operation.window, operation.target, type, bytes,
                                 type == OTF2_RMA_ATOMIC_TYPE_ACCUMULATE ? 0 : bytes,
                                 operation.number);
    if (!call_has(call->id, CALL_KIND_REQUEST))
        g_array_append_val(state->unfinished, operation);
}

static bool has_target(const struct call *call)
{
    return call_has(call->id, CALL_KIND_TARGET_DISP) &&
           call_argument(call, CALL_KIND_TARGET) != MPI_PROC_NULL;
}

void events_rma_begin(int rank, const struct call *call)
{
    struct one_sided *state = state_of(rank);
    if (call_is(call->id, CALL_COLLECTIVE))
        OTF2_EvtWriter_RmaCollectiveBegin(OTF2_NOW(rank));
    const struct rma_window *window = is_creation(call) ? NULL : window_of(call);
    if (!window)
        return;
    state->window = archive_window(window->shared->id, window->comm);
    const struct group *group =
        call_has(call->id, CALL_KIND_GROUP) ? group_of((int)call_argument(call, CALL_KIND_GROUP))
        : call->id == CALL_Win_complete     ? window->targets
        : call->id == CALL_Win_wait || call->id == CALL_Win_test ? window->origins
                                                                 : NULL;
    state->group = group ? archive_group(group) : OTF2_UNDEFINED_GROUP;
    bool exclusive = call_argument(call, CALL_KIND_LOCK_TYPE) == MPI_LOCK_EXCLUSIVE;
    if (has_target(call))
        put_operation(rank, call, state);
    else if ((call->id == CALL_Win_lock &&
              call_argument(call, CALL_KIND_TARGET) != MPI_PROC_NULL) ||
             call->id == CALL_Win_lock_all)
        OTF2_EvtWriter_RmaRequestLock(OTF2_NOW(rank), state->window, rank_or_all(call), 0,
                                      exclusive ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED);
}

static void complete_operations(int rank, struct one_sided *state, uint32_t target)
{
    struct unfinished *all = (struct unfinished *)state->unfinished->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < state->unfinished->len; i++)
        if (all[i].window == state->window &&
            (target == OTF2_UNDEFINED_UINT32 || target == all[i].target))
            OTF2_EvtWriter_RmaOpCompleteBlocking(OTF2_NOW(rank), state->window, all[i].number);
        else
            all[kept++] = all[i];
    g_array_set_size(state->unfinished, kept);
}

static void end_collective(int rank, const struct call *call, struct one_sided *state)
{
    OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
    if (is_creation(call)) {
        const struct rma_window *window = window_of(call);
        state->window = archive_window(window->shared->id, inspect_comm(call));
        OTF2_EvtWriter_RmaWinCreate(OTF2_NOW(rank), state->window);
        op = OTF2_COLLECTIVE_OP_CREATE_HANDLE;
    } else if (call->id == CALL_Win_free) {
        OTF2_EvtWriter_RmaWinDestroy(OTF2_NOW(rank), state->window);
        op = OTF2_COLLECTIVE_OP_DESTROY_HANDLE;
    } else {
        complete_operations(rank, state, OTF2_UNDEFINED_UINT32);
    }
    OTF2_EvtWriter_RmaCollectiveEnd(OTF2_NOW(rank), op,
                                    OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY,
                                    state->window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void events_rma_end(int rank, const struct call *call)
{
    struct one_sided *state = state_of(rank);
    bool unlocks = call->id == CALL_Win_unlock || call->id == CALL_Win_unlock_all;
    bool flushes = call->id == CALL_Win_flush || call->id == CALL_Win_flush_all ||
                   call->id == CALL_Win_flush_local || call->id == CALL_Win_flush_local_all;
    if (call_argument(call, CALL_KIND_TARGET) == MPI_PROC_NULL ||
        !call_has(call->id, CALL_KIND_WIN))
        return;
    if (flushes || call->id == CALL_Win_sync)
        OTF2_EvtWriter_RmaSync(OTF2_NOW(rank), state->window, rank_or_all(call),
                               OTF2_RMA_SYNC_TYPE_MEMORY);
    if (unlocks || flushes || call->id == CALL_Win_complete)
        complete_operations(rank, state, rank_or_all(call));
    if (call_is(call->id, CALL_COLLECTIVE)) {
        end_collective(rank, call, state);
    } else if (has_target(call) && call_has(call->id, CALL_KIND_REQUEST)) {
        struct tracked *operation = tracker_follow(rank, call);
        operation->details[0] = state->window;
        operation->details[1] = state->operations;
    } else if (unlocks) {
        OTF2_EvtWriter_RmaReleaseLock(OTF2_NOW(rank), state->window, rank_or_all(call), 0);
    } else if (state->group != OTF2_UNDEFINED_GROUP &&
               (call->id != CALL_Win_test || *(const int *)call_argument(call, CALL_KIND_FLAG))) {
        OTF2_EvtWriter_RmaGroupSync(OTF2_NOW(rank),
                                    call_has(call->id, CALL_KIND_GROUP)
                                        ? OTF2_RMA_SYNC_LEVEL_NONE
                                        : OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY,
                                    state->window, state->group);
    }
}

void events_rma_complete(int rank, const struct tracked *operation)
{
    OTF2_EvtWriter_RmaOpCompleteNonBlocking(OTF2_NOW(rank), (OTF2_RmaWinRef)operation->details[0],
                                            operation->details[1]);
}
