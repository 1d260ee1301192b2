#include "mpi/io/lock_mode.h"

static void drop(const char *key, int64_t *value)
{
    if (*value)
        hints_report_ignored(key, *value == 1 ? "1" : "2", "only Lustre has such locks");
    *value = 0;
}

void lock_mode_check(struct file_shared *shared)
{
    if (g_str_equal(storage_layout(shared->storage)->type, "lustre"))
        return;
    drop("cray_cb_write_lock_mode", &shared->hints.cray_lock_mode);
    drop("romio_lustre_cb_lock_ahead_write", &shared->hints.lustre_lock_ahead);
}

static int64_t mode_of(const struct file *file)
{
    const struct file_shared *shared = file->shared;
    if (shared->amode & MPI_MODE_RDONLY)
        return LOCK_MODE_ORDINARY;
    return shared->hints.lustre_lock_ahead ? LOCK_MODE_AHEAD : shared->hints.cray_lock_mode;
}

/* An older lock would have later requests refused, and taking the group lock calls all back. */
static void prepare_to_look_ahead(struct file *file)
{
    if (file->comm->rank == file->shared->team.aggregators[0]) {
        RANK_AWAIT(storage_group_lock, file->storage, file_place(file));
        RANK_AWAIT(storage_group_unlock, file->storage, file_place(file));
    }
    storage_lock_ahead(file->storage, file_place(file), (struct range){0, 0});
}

void lock_mode_open(struct file *file)
{
    if (file->is_open && mode_of(file) == LOCK_MODE_AHEAD)
        prepare_to_look_ahead(file);
    if (file->is_open && mode_of(file) == LOCK_MODE_GROUP)
        RANK_AWAIT(lock_mode_join, file);
}

void lock_mode_join(struct file *file, struct callback done)
{
    if (mode_of(file) == LOCK_MODE_GROUP && !file->is_in_group) {
        file->is_in_group = true;
        storage_group_lock(file->storage, file_place(file), join_branch(&file->group_lock));
    }
    join_then(&file->group_lock, done);
}

void lock_mode_look_ahead(struct file *file, const struct plan *plan, int64_t offset)
{
    if (mode_of(file) != LOCK_MODE_AHEAD || !plan->cycle ||
        range_contains(file->locked_ahead, (struct range){offset, offset + 1}))
        return;
    int64_t begin = offset - offset % plan->cycle, step = plan->cycle * plan->aggregator_count;
    file->locked_ahead.begin = begin;
    for (int64_t i = 0; i < file->shared->hints.lock_ahead_extents && begin < FILE_LIMIT;
         i++, begin += step) {
        file->locked_ahead.end = begin + plan->cycle;
        storage_lock_ahead(file->storage, file_place(file),
                           (struct range){begin, file->locked_ahead.end});
    }
}

void lock_mode_close(struct file *file)
{
    if (file->is_in_group)
        RANK_AWAIT(storage_group_unlock, file->storage, file_place(file));
}
