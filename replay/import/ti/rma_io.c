/* One-sided and file lines. SMPI writes no windows, files, offsets or targets of locks. */
#include "replay/import/one_sided.h"
#include "replay/import/ti/ti.h"

#include <mpi.h>
#include <string.h>

/* A lock is taken at the first operation on each target. */
static void lock_target(struct ti *ti, int64_t target)
{
    struct ti_rank *rank = ti->rank;
    if (!rank->locked)
        rank->locked = g_array_new(FALSE, FALSE, sizeof target);
    for (unsigned i = 0; i < rank->locked->len; i++)
        if (g_array_index(rank->locked, int64_t, i) == target)
            return;
    g_array_append_val(rank->locked, target);
    IMPORT(ti->import, CALL_Win_lock, NUMBER(lock_type, MPI_LOCK_SHARED), NUMBER(rank, target));
}

static void add_operation(struct ti *ti, int call)
{
    int64_t target = MAX(ti_number(ti, 0), MPI_PROC_NULL);
    if (ti->rank->locks > 0 && !ti->rank->locked_all)
        lock_target(ti, target);
    bool has_request = call_has((enum call_id)call, CALL_KIND_REQUEST);
    import_one_sided(ti->import, call, 1, target, ti_bytes(ti, 2, 3),
                     has_request ? ti_add_request(ti, 0, 0, TI_NOT_A_MESSAGE) : 0);
}

static void add_plain(struct ti *ti, int call)
{
    ti->rank->locked_all = call == CALL_Win_lock_all;
    import_add(ti->import, call, NULL, 0);
}

static void add_flush(struct ti *ti, int call)
{
    if (ti->rank->locked_all || (ti->rank->locked && ti->rank->locked->len > 0))
        import_add(ti->import, call, NULL, 0);
}

static void change_locks(struct ti *ti, int change)
{
    struct ti_rank *rank = ti->rank;
    rank->locks = MAX(rank->locks + change, 0);
    for (unsigned i = 0; change < 0 && rank->locked && i < rank->locked->len; i++)
        IMPORT(ti->import, CALL_Win_unlock, NUMBER(rank, g_array_index(rank->locked, int64_t, i)));
    if (change < 0 && rank->locked)
        g_array_set_size(rank->locked, 0);
}

static void change_epoch(struct ti *ti, int change)
{
    import_assume(ti->import,
                  "Win_start and Win_complete become a lock and an unlock, and Win_post "
                  "and Win_wait are dropped, as their groups are not known");
    change_locks(ti, change);
}

const struct ti_action ti_rma_actions[] = {
    {"Put", add_operation, CALL_Put},
    {"Get", add_operation, CALL_Get},
    {"Accumulate", add_operation, CALL_Accumulate},
    {"Get_accumulate", add_operation, CALL_Get_accumulate},
    {"Compare_and_swap", add_operation, CALL_Compare_and_swap},
    {"Rput", add_operation, CALL_Rput},
    {"Rget", add_operation, CALL_Rget},
    {"Raccumulate", add_operation, CALL_Raccumulate},
    {"Rget_accumulate", add_operation, CALL_Rget_accumulate},
    {"Win_fence", add_plain, CALL_Win_fence},
    {"Win_lock_all", add_plain, CALL_Win_lock_all},
    {"Win_unlock_all", add_plain, CALL_Win_unlock_all},
    {"Win_flush", add_flush, CALL_Win_flush_all},
    {"Win_flush_all", add_flush, CALL_Win_flush_all},
    {"Win_flush_local", add_flush, CALL_Win_flush_local_all},
    {"Win_flush_local_all", add_flush, CALL_Win_flush_local_all},
    {"Win_lock", change_locks, 1},
    {"Win_unlock", change_locks, -1},
    {"Win_start", change_epoch, 1},
    {"Win_complete", change_epoch, -1},
    {"Win_post", change_epoch, 0},
    {"Win_wait", change_epoch, 0},
    {0}};

void ti_survey_rma(struct ti *ti, const struct ti_action *action)
{
    ti->has_window |= action != NULL;
    int64_t bytes = action && action->add == add_operation ? ti_bytes(ti, 2, 3) : 0;
    ti->window_size = MAX(ti->window_size, bytes);
}

/* As in "IO - write_at_all 4096". */
void ti_add_io(struct ti *ti, bool survey)
{
    int64_t bytes = ti_number(ti, 2);
    if (*ti->error)
        return;
    const char *name = ti->fields[1];
    bool write = g_str_has_prefix(name, "write");
    bool collective = g_str_has_suffix(name, "_all") || g_str_has_suffix(name, "_ordered");
    int64_t *at = &ti->rank->file_at[write];
    if ((!write && !g_str_has_prefix(name, "read")) || bytes < 0 ||
        (survey && bytes > INT64_MAX / 4 - *at)) {
        error_set(ti->error, "expected a read or a write and its size, as in \"IO - write 4096\"");
        return;
    }
    static const int calls[2][2] = {{CALL_File_read_at, CALL_File_read_at_all},
                                    {CALL_File_write_at, CALL_File_write_at_all}};
    if (!survey)
        IMPORT(ti->import, calls[write][collective], NUMBER(offset, *at), NUMBER(count, bytes));
    *at += bytes;
    ti->has_file = true;
}

void ti_lay_out_file(struct ti *ti)
{
    int64_t end = 0;
    for (unsigned i = 0; i < ti->ranks->len; i++) {
        int64_t *at = g_array_index(ti->ranks, struct ti_rank, i).file_at;
        int64_t start = end;
        if (at[0] > 0)
            ti->file_size = start + at[0];
        end = MIN(start + MAX(at[0], at[1]), INT64_MAX / 2);
        at[0] = at[1] = start;
    }
    if (ti->has_window)
        import_assume(ti->import, "SMPI wrote no windows: all operations go to the start of one "
                                  "window on MPI_COMM_WORLD, and locks are shared ones");
    if (ti->has_file)
        import_assume(ti->import,
                      "SMPI wrote no files or offsets: each rank reads and writes its own "
                      "contiguous part of one shared file");
}

void ti_open_objects(struct ti *ti)
{
    import_add(ti->import, CALL_Init, NULL, 0);
    if (ti->has_window)
        IMPORT(ti->import, CALL_Win_create, NUMBER(size, MAX(ti->window_size, 8)));
    if (!ti->has_file)
        return;
    g_autofree char *size = g_strdup_printf("size %" G_GINT64_FORMAT, ti->file_size);
    const char *found = ti->file_size ? size : "absent";
    IMPORT(ti->import, CALL_File_open, TEXT(filename, "smpi.dat"),
           NUMBER(amode, MPI_MODE_CREATE | MPI_MODE_RDWR), TEXT(host, ti->index ? NULL : found));
}

void ti_close_objects(struct ti *ti)
{
    if (ti->has_file)
        import_add(ti->import, CALL_File_close, NULL, 0);
    if (ti->has_window)
        import_add(ti->import, CALL_Win_free, NULL, 0);
}
