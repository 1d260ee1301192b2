#include "mpi/rma/check_hooks.h"

#include "check/race.h"
#include "mpi/rma/memory.h"
#include "mpi/rma/misuse.h"

/* An operation, until the program has been told that it is complete. */
struct checked_operation {
    GList link; /* in one of a window's queues */
    int references;
    struct deed *deed;
    struct rma_window *origin, *target;
    bool fetches, locks_lazily;
    struct moment moment; /* at which an atomic that writes was started */
    struct token learned; /* by an atomic that fetches */
    struct sealed_buffer source, compare, result;
};

struct checked_window {
    GQueue open;       /* its own operations, whose buffers are in use */
    GQueue travelling; /* those that have yet to be completed at their targets */
    GQueue awaited;    /* other ranks' operations, which its MPI_Win_wait will complete */
    struct check_lock lock;
    struct token unlocks, exclusive_unlocks, posts, completes;
    struct token atomics; /* all that have changed its memory */
};

static struct pool checked_operations = POOL_OF(struct checked_operation);

void check_hooks_init(void)
{
    order_start(ranks_count());
    spaces_start(ranks_count());
}

static int self(void)
{
    return rank_current->place.rank;
}

static struct checked_window *state_of(struct rma_window *window)
{
    if (!window->check)
        window->check = g_new0(struct checked_window, 1);
    return window->check;
}

void check_on_expose(struct rma_window *window, struct range memory)
{
    space_expose(&(struct exposure){{.range = memory},
                                    self(),
                                    engine.site,
                                    window_is_dynamic(window),
                                    &state_of(window)->lock},
                 window->shared->flavor == MPI_WIN_FLAVOR_SHARED);
}

void check_on_conceal(struct rma_window *window, struct range memory)
{
    space_conceal(self(), memory, &state_of(window)->lock);
}

void check_on_free(struct rma_window *window)
{
    struct checked_window *state = state_of(window);
    struct token *tokens[] = {&state->unlocks, &state->exclusive_unlocks, &state->posts,
                              &state->completes, &state->atomics};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        token_clear(tokens[i]);
    g_clear_pointer(&window->check, g_free);
}

static enum hold hold_on(const struct rma_window *origin, const struct rma_window *target)
{
    if (origin->epoch == EPOCH_LOCK_ALL)
        return origin->all_unchecked ? HOLD_NONE : HOLD_SHARED;
    const struct peer *peer = peers_find(&origin->peers, target->rank);
    if (!peer || peer->lock != PEER_LOCKED)
        return HOLD_NONE;
    return peer->exclusive ? HOLD_EXCLUSIVE : HOLD_SHARED;
}

struct touch {
    const struct checked_operation *checked;
    enum role role;
    int64_t base;
};

static bool touch_runs(struct strided runs, void *context)
{
    const struct touch *touch = context;
    const struct checked_operation *checked = touch->checked;
    struct pattern bytes =
        pattern_of(touch->base + runs.offset, runs.length, runs.stride, runs.count);
    if (touch->role < ROLE_GET)
        race_touch_buffer(checked->deed, touch->role, bytes);
    else
        race_touch_target(checked->deed, touch->role, bytes, checked->target->place.rank,
                          &state_of(checked->target)->lock,
                          hold_on(checked->origin, checked->target));
    return true;
}

static void touch(const struct checked_operation *checked, enum role role,
                  const struct buffer *buffer, int64_t bytes)
{
    if (buffer->type && bytes > 0)
        datatype_walk(buffer->type, (struct range){0, bytes}, touch_runs,
                      &(struct touch){checked, role, (int64_t)buffer->base});
}

static enum role role_at_target(const struct rma_operation *operation)
{
    if (operation_is_atomic(operation))
        return operation->bytes_out ? ROLE_ATOMIC_WRITE : ROLE_ATOMIC_READ;
    return operation->kind == RMA_PUT ? ROLE_PUT : ROLE_GET;
}

static struct deed *deed_for(const struct rma_operation *operation)
{
    struct deed deed = {.rank = self(),
                        .site = operation->site,
                        .call = process_current()->call->id,
                        .target = operation->request ? NULL : operation->target,
                        .ordered = operation->turn != TURN_ANY};
    if (operation_is_atomic(operation)) {
        deed.element = operation->remote.type->element;
        /* The standard gives a compare-and-swap no operation, so it is taken to suit any. */
        if (operation->bytes_out && operation->kind != RMA_COMPARE_AND_SWAP)
            deed.op = operation->op;
    }
    return deed_new(&deed);
}

void check_on_operation(struct rma_operation *operation, const struct buffer *compare)
{
    struct checked_operation *checked = operation->check = pool_take(&checked_operations);
    *checked = (struct checked_operation){.link.data = checked,
                                          .references = 2, /* the operation's, and its queue's */
                                          .deed = deed_for(operation),
                                          .origin = operation->origin,
                                          .target = operation->target,
                                          .fetches = operation->result.type != NULL,
                                          .locks_lazily = operation->origin->locks_lazily};
    g_queue_push_tail_link(&state_of(operation->origin)->open, &checked->link);
    if (operation->request) {
        operation->request->check = checked;
        checked->references++;
    }
    touch(checked, ROLE_SOURCE, &operation->source, operation->bytes_out);
    touch(checked, ROLE_SOURCE, compare, operation->bytes_back);
    touch(checked, ROLE_RESULT, &operation->result, operation->bytes_back);
    touch(checked, role_at_target(operation), &operation->remote, operation_bytes(operation));
    misuse_seal(&checked->source, &operation->source, operation->bytes_out);
    misuse_seal(&checked->compare, compare, operation->bytes_back);
    misuse_seal(&checked->result, &operation->result, operation->bytes_back);
    misuse_check_regions(operation, checked->deed);
    if (role_at_target(operation) == ROLE_ATOMIC_WRITE)
        checked->moment = order_capture(self());
}

static void let_go(struct checked_operation *checked)
{
    if (--checked->references > 0)
        return;
    moment_drop(checked->moment);
    token_clear(&checked->learned);
    deed_release(checked->deed);
    pool_give(&checked_operations, checked);
}

void check_on_applied(const struct rma_operation *operation)
{
    if (!operation_is_atomic(operation))
        return;
    struct checked_operation *checked = operation->check;
    struct range bytes = buffer_range(&operation->remote);
    struct space *space = space_of(operation->target->place.rank, bytes);
    if (checked->fetches)
        space_read_signals(space, bytes, &checked->learned);
    if (operation->bytes_out) {
        space_signal(space, bytes, checked->moment);
        token_add(&state_of(operation->target)->atomics, checked->moment);
    }
}

void check_before_delivery(const struct rma_operation *operation)
{
    misuse_check_seal(&operation->check->result, operation->check->deed);
}

void check_on_finished(const struct rma_operation *operation)
{
    misuse_reseal(&operation->check->result);
    let_go(operation->check);
}

/* The operation has been at its target, so a lazy lock has been granted. */
static void learn_of_lock(const struct checked_operation *checked)
{
    if (checked->locks_lazily)
        order_acquire(self(), &state_of(checked->target)->exclusive_unlocks);
}

static void end_remotely(struct checked_operation *checked)
{
    checked->deed->remote_end = order_now(self());
    let_go(checked);
}

static void end_locally(struct checked_operation *checked)
{
    struct checked_window *state = state_of(checked->origin);
    struct sealed_buffer *buffers[] = {&checked->source, &checked->compare, &checked->result};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        misuse_check_seal(buffers[i], checked->deed);
        misuse_unseal(buffers[i]);
    }
    deed_end_locally(checked->deed);
    g_queue_unlink(&state->open, &checked->link);
    if (!checked->fetches) {
        g_queue_push_tail_link(&state->travelling, &checked->link);
        return;
    }
    learn_of_lock(checked);
    order_acquire(self(), &checked->learned);
    end_remotely(checked);
}

void check_on_request_finished(const struct rma_request *request)
{
    if (request->check->deed->local_end.count == 0)
        end_locally(request->check);
}

void check_on_request_dropped(const struct rma_request *request)
{
    let_go(request->check);
}

static bool goes_to(const struct checked_operation *checked, int target)
{
    return target == ALL_TARGETS || checked->target->rank == target;
}

void check_on_complete(struct rma_window *window, int target, enum completion completion)
{
    struct checked_window *state = state_of(window);
    for (GList *link = state->open.head, *next; link; link = next) {
        next = link->next;
        if (goes_to(link->data, target))
            end_locally(link->data);
    }
    if (completion == COMPLETION_LOCAL)
        return;
    for (GList *link = state->travelling.head, *next; link; link = next) {
        struct checked_operation *checked = link->data;
        next = link->next;
        if (!goes_to(checked, target))
            continue;
        g_queue_unlink(&state->travelling, link);
        learn_of_lock(checked);
        /* MPI_Win_complete promises nothing about the target; the target's wait does. */
        if (window->epoch == EPOCH_START)
            g_queue_push_tail_link(&state_of(checked->target)->awaited, link);
        else
            end_remotely(checked);
    }
}

void check_on_lock(struct rma_window *target, bool exclusive)
{
    struct checked_window *state = state_of(target);
    order_acquire(self(), exclusive ? &state->unlocks : &state->exclusive_unlocks);
    if (target->place.rank == self())
        state->lock.own = exclusive ? HOLD_EXCLUSIVE : HOLD_SHARED;
}

void check_on_unlock(const struct rma_window *origin, struct rma_window *target, bool exclusive)
{
    struct checked_window *state = state_of(target);
    order_release(origin->place.rank, &state->unlocks);
    if (exclusive)
        order_release(origin->place.rank, &state->exclusive_unlocks);
    if (target == origin)
        state->lock.own = HOLD_NONE;
}

/* A rank that polls its own window may have seen any atomic that has landed there. */
void check_on_sync(struct rma_window *window)
{
    order_acquire(self(), &state_of(window)->atomics);
}

void check_on_post(struct rma_window *window)
{
    order_release(self(), &state_of(window)->posts);
}

void check_on_start_access(struct rma_window *target)
{
    order_acquire(self(), &state_of(target)->posts);
}

void check_on_end_access(struct rma_window *target)
{
    order_release(self(), &state_of(target)->completes);
}

void check_on_wait(struct rma_window *window)
{
    struct checked_window *state = state_of(window);
    order_acquire(self(), &state->completes);
    while (state->awaited.head)
        end_remotely(g_queue_pop_head_link(&state->awaited)->data);
}
