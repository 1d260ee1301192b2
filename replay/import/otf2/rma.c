/* One-sided events. */
#include "replay/import/one_sided.h"
#include "replay/import/otf2/translate.h"

#include <mpi.h>
#include <string.h>

#define WINDOW_OF(event) NUMBER(win, (int64_t)(event)->object + 1)

static int64_t *state_of(struct translation *t, enum translation_key key,
                         const struct otf2_event *event)
{
    return translation_entry(&t->state, key, event->object, key == KEY_LOCK ? event->peer : 0);
}

static void create_window(struct translation *t, const struct otf2_event *event, uint32_t comm)
{
    int64_t size = *translation_entry(&t->facts, KEY_WINDOW_SIZE, event->object, 0);
    IMPORT(t->import, CALL_Win_create, NUMBER(size, MAX(size, 8)),
           NUMBER(comm, translation_comm(t, comm, &(int64_t){0})), WINDOW_OF(event));
    *state_of(t, KEY_WINDOW_OPEN, event) = true;
    import_assume(t->import, "one-sided operations go to the start of their window");
}

/* A lock may be written both when it is asked for and when it is granted. */
static void change_lock(struct translation *t, const struct otf2_event *event)
{
    bool locking = event->kind == OTF2_LOCK, all = event->peer == OTF2_UNDEFINED_UINT32;
    if (*state_of(t, KEY_LOCK, event) == locking)
        return;
    *state_of(t, KEY_LOCK, event) = locking;
    *state_of(t, KEY_EPOCHS, event) += locking ? 2 : -2;
    const struct import_field fields[] = {NUMBER(lock_type, event->detail == OTF2_LOCK_EXCLUSIVE
                                                                ? MPI_LOCK_EXCLUSIVE
                                                                : MPI_LOCK_SHARED),
                                          NUMBER(rank, event->peer), WINDOW_OF(event)};
    import_add_some(t->import,
                    locking ? (all ? CALL_Win_lock_all : CALL_Win_lock)
                            : (all ? CALL_Win_unlock_all : CALL_Win_unlock),
                    fields, G_N_ELEMENTS(fields));
}

static void synchronise_group(struct translation *t, const struct otf2_event *event)
{
    bool tests = g_str_equal(t->region, "MPI_Win_test");
    int call = tests ? CALL_Win_wait : trace_op_named(t->region);
    if (tests && event->detail == OTF2_RMA_SYNC_LEVEL_NONE)
        return; /* the epoch was not over yet */
    if (call == CALL_Win_start || call == CALL_Win_complete)
        *state_of(t, KEY_EPOCHS, event) += call == CALL_Win_start ? 2 : -2;
    if (call == CALL_Win_complete || call == CALL_Win_wait) {
        IMPORT(t->import, call, WINDOW_OF(event));
        return;
    }
    const struct otf2_definition *group = translation_find(t, OTF2_GROUPS, event->peer);
    if (group && call != CALL_Win_start && call != CALL_Win_post)
        error_set(t->error, "RmaGroupSync is not inside MPI_Win_post, _start, _complete or _wait");
    if (*t->error)
        return;
    const GArray *members = group->members;
    IMPORT(t->import, CALL_Comm_group, NUMBER(group, 3));
    IMPORT(t->import, CALL_Group_incl, NUMBER(group, 3), NUMBER(n, members->len),
           LIST(ranks, (const int64_t *)members->data, members->len), NUMBER(newgroup, 2));
    IMPORT(t->import, call, NUMBER(group, 2), WINDOW_OF(event));
    IMPORT(t->import, CALL_Group_free, NUMBER(group, 2));
    IMPORT(t->import, CALL_Group_free, NUMBER(group, 3));
}

/* A flush has no record of its own: it is a region in which operations complete. */
static void flush(struct translation *t, const struct otf2_event *event)
{
    bool outside = !*t->region && event->kind == OTF2_WINDOW_SYNC;
    if ((!outside && !g_str_has_prefix(t->region, "MPI_Win_flush")) ||
        t->flushed == (int64_t)event->object + 1 || *state_of(t, KEY_EPOCHS, event) < 2)
        return;
    t->flushed = outside ? 0 : (int64_t)event->object + 1;
    bool local = strstr(t->region, "local");
    if (event->kind == OTF2_WINDOW_SYNC && event->peer != OTF2_UNDEFINED_UINT32) {
        IMPORT(t->import, local ? CALL_Win_flush_local : CALL_Win_flush, NUMBER(rank, event->peer),
               WINDOW_OF(event));
        return;
    }
    IMPORT(t->import, local ? CALL_Win_flush_local_all : CALL_Win_flush_all, WINDOW_OF(event));
    if (!g_str_has_suffix(t->region, "_all"))
        import_assume(t->import, "a flush that names no target waits for all");
}

static int with_request(int call)
{
    return call == CALL_Put          ? CALL_Rput
           : call == CALL_Get        ? CALL_Rget
           : call == CALL_Accumulate ? CALL_Raccumulate
                                     : CALL_Rget_accumulate;
}

static void add_operation(struct translation *t, const struct otf2_event *event)
{
    int64_t *size = translation_entry(&t->facts, KEY_WINDOW_SIZE, event->object, 0);
    *size = MAX(*size, (int64_t)event->bytes);
    bool bare = !*state_of(t, KEY_EPOCHS, event), requested = g_str_has_prefix(t->region, "MPI_R");
    if (bare) {
        import_assume(t->import, "an operation outside any epoch gets a shared lock of its own");
        IMPORT(t->import, CALL_Win_lock, NUMBER(lock_type, MPI_LOCK_SHARED),
               NUMBER(rank, event->peer), WINDOW_OF(event));
    }
    import_one_sided(t->import, requested ? with_request((int)event->detail) : (int)event->detail,
                     (int64_t)event->object + 1, event->peer, (int64_t)event->bytes,
                     requested ? translation_request(t, KEY_ONE_SIDED, event->number) : 0);
    if (bare)
        IMPORT(t->import, CALL_Win_unlock, NUMBER(rank, event->peer), WINDOW_OF(event));
}

/* A window's epochs count 2 for each lock or start, and 1 once it has had a fence. */
void translate_rma(struct translation *t, const struct otf2_event *event)
{
    const struct otf2_definition *window = translation_find(t, OTF2_WINDOWS, event->object);
    bool fence =
        event->kind == OTF2_WINDOW_COLLECTIVE && event->detail == OTF2_COLLECTIVE_OP_BARRIER;
    if (!window || (event->kind == OTF2_WINDOW_COLLECTIVE && !fence))
        return;
    translation_settle(t);
    if (!*state_of(t, KEY_WINDOW_OPEN, event))
        create_window(t, event, window->comm);
    if (event->kind == OTF2_WINDOW_DESTROY) {
        IMPORT(t->import, CALL_Win_free, WINDOW_OF(event));
        *state_of(t, KEY_WINDOW_OPEN, event) = false;
    } else if (fence) {
        IMPORT(t->import, CALL_Win_fence, WINDOW_OF(event));
        *state_of(t, KEY_EPOCHS, event) |= 1;
    } else if (event->kind == OTF2_GROUP_SYNC) {
        synchronise_group(t, event);
    } else if (event->kind == OTF2_LOCK || event->kind == OTF2_UNLOCK) {
        change_lock(t, event);
    } else if (event->kind == OTF2_ONE_SIDED) {
        add_operation(t, event);
    } else if (event->kind != OTF2_WINDOW_CREATE) {
        flush(t, event);
        if (event->kind == OTF2_ONE_SIDED_COMPLETE)
            translation_wait(t, KEY_ONE_SIDED, event->number);
    }
}
