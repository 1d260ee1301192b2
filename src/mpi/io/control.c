/* Calls on an open file other than reads, writes and views. */
#include "mpi/io/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PREALLOCATE_CHUNK = 16 << 20, LISTED_AGGREGATORS_LIMIT = MPI_MAX_INFO_VAL - 12 };

struct io_timer io_timer_start(struct file *file)
{
    while (file->under_way)
        process_block((struct process_wait){coll_describe_wait, file->comm});
    return (struct io_timer){file->shared->path, engine_now()};
}

int io_timer_stop(struct io_timer timer, int code)
{
    sim_time now = engine_now();
    sim_time until = CLAMP(process_current()->waited_until, timer.start, now);
    io_control_event_emit(&(struct io_control_event){
        rank_current->place.rank,
        timer.path,
        timer.start,
        now,
        {.waiting = until - timer.start, .storage = now - until},
    });
    return code;
}

void file_synchronise(struct file *file, enum coll_pattern pattern)
{
    coll_wait(file->comm,
              (struct coll_cost){.pattern = pattern, .bytes = pattern == COLL_BARRIER ? 0 : 4});
}

int file_meet(struct file *file, int64_t bytes, void *mine, coll_work *work)
{
    coll_meet(file->comm, (struct coll_cost){.pattern = COLL_ALLREDUCE, .bytes = bytes}, mine,
              work);
    if (file->shared->mismatch)
        return mpi_error(MPI_ERR_NOT_SAME, "needs the same %s on every rank",
                         file->shared->mismatch);
    return MPI_SUCCESS;
}

struct vote {
    struct file_shared *shared;
    int64_t value;
    const char *what;
};

static void count_votes(void **all, int count)
{
    const struct vote *first = all[0];
    first->shared->mismatch = NULL;
    for (int i = 1; i < count; i++)
        if (((struct vote *)all[i])->value != first->value)
            first->shared->mismatch = first->what;
}

int file_agree(struct file *file, int64_t value, const char *what)
{
    return file_meet(file, 8, &(struct vote){file->shared, value, what}, count_votes);
}

int file_check_writable(const struct file *file)
{
    if (file->shared->amode & MPI_MODE_RDONLY)
        return mpi_error(MPI_ERR_READ_ONLY, "cannot change %s, which is open with MPI_MODE_RDONLY",
                         file->shared->path);
    return MPI_SUCCESS;
}

int file_check_not_sequential(const struct file *file)
{
    if (file->shared->amode & MPI_MODE_SEQUENTIAL)
        return mpi_error(MPI_ERR_UNSUPPORTED_OPERATION,
                         "is not allowed on %s, which is open with MPI_MODE_SEQUENTIAL",
                         file->shared->path);
    return MPI_SUCCESS;
}

static int truncate_file(struct file *file, int64_t size)
{
    int error = host_resize(file->shared->host, size);
    if (error)
        return error;
    RANK_AWAIT(storage_resize, file->shared->storage, file_place(file), size);
    return 0;
}

/* ROMIO reads and rewrites what is there, and then writes zeros. */
static int fill_file(struct file *file, int64_t size)
{
    if (!storage_fits(file->shared->storage, (struct range){0, size}))
        return ERRNO_MODEL_FULL;
    int error = host_allocate(file->shared->host, size);
    int64_t existing = MIN(file_size(file), size);
    host_count_writes(file->shared->host, 1);
    for (struct range chunk = {0, 0}; !error && chunk.end < size;) {
        bool exists = chunk.end < existing;
        chunk =
            (struct range){chunk.end, MIN(chunk.end + PREALLOCATE_CHUNK, exists ? existing : size)};
        struct syscall call = {.file = file};
        if (exists)
            RANK_AWAIT(syscall_start, &call, false, chunk);
        RANK_AWAIT(syscall_start, &call, true, chunk);
        error = call.error;
    }
    host_count_writes(file->shared->host, -1);
    return error;
}

/* Rank 0 does the work, which returns an errno, and all learn how it went. */
static int change_size(struct file *file, int64_t size, int (*work)(struct file *, int64_t))
{
    if (size < 0 || size > FILE_LIMIT)
        return mpi_error(MPI_ERR_ARG, "was given the size %lld", (long long)size);
    MPI_TRY(file_check_not_sequential(file));
    MPI_TRY(file_check_writable(file));
    struct io_timer timer = io_timer_start(file);
    MPI_TRY(file_agree(file, size, "size"));
    if (file->comm->rank == 0)
        file->shared->error = work(file, size);
    file_synchronise(file, COLL_BCAST);
    return io_timer_stop(timer, host_error(file->shared->error, "resize", timer.path));
}

int file_truncate(struct file *file, int64_t size)
{
    return change_size(file, size, truncate_file);
}

int file_preallocate(struct file *file, int64_t size)
{
    return change_size(file, size, fill_file);
}

int64_t file_stat_size(struct file *file)
{
    struct io_timer timer = {file->shared->path, engine_now()};
    file_settle_size(file);
    if (file->is_open)
        RANK_AWAIT(storage_stat, file_place(file), timer.path);
    else
        RANK_AWAIT(file_open_late, file);
    io_timer_stop(timer, MPI_SUCCESS);
    return file_size(file);
}

/* On GPFS one node's fsync makes every node write the file's data out. */
static void sync_for_all(struct file_shared *shared)
{
    const struct node_map *nodes = shared->team.nodes;
    struct join join = {0};
    for (int node = 0; node < nodes->node_count; node++) {
        const struct file *writer = NULL;
        for (int i = nodes->starts[node]; i < nodes->starts[node + 1]; i++) {
            struct file *member = shared->members[nodes->members[i]];
            writer = member->dirty ? member : writer;
            member->dirty = false;
        }
        if (writer)
            storage_sync(writer->storage, file_place(writer), join_branch(&join));
    }
    rank_join(&join);
}

int file_sync(struct file *file)
{
    MPI_TRY(file_check_writable(file));
    const struct strategy *rules = file_rules(file->shared);
    struct io_timer timer = io_timer_start(file);
    if (rules->sync != SYNC_EACH)
        file_synchronise(file, COLL_BARRIER);
    if (file->dirty || file->comm->rank == 0)
        file_settle_size(file);
    if (rules->sync == SYNC_BY_ONE) {
        if (file->comm->rank == 0)
            sync_for_all(file->shared);
        file_synchronise(file, COLL_BCAST);
    } else if (file->dirty) {
        file->dirty = false;
        RANK_AWAIT(storage_sync, file->storage, file_place(file));
    }
    if (file->shared->hints.synchronized_flush == HINT_ENABLE)
        file_synchronise(file, COLL_BARRIER);
    return io_timer_stop(timer, MPI_SUCCESS);
}

int file_set_atomicity(struct file *file, bool atomic)
{
    struct io_timer timer = io_timer_start(file);
    MPI_TRY(file_agree(file, atomic, "flag"));
    file->atomic = atomic;
    return io_timer_stop(timer, MPI_SUCCESS);
}

struct proposal {
    struct file_shared *shared;
    const struct info *info;
};

static struct hints proposed_hints(const struct proposal *proposal, bool reporting)
{
    struct hints hints = proposal->shared->hints;
    hints_apply(&hints, proposal->info,
                (struct hint_occasion){false, reporting, &file_rules(proposal->shared)->hints});
    return hints;
}

static void adopt_hints(void **all, int count)
{
    struct proposal *first = all[0];
    first->shared->mismatch = NULL;
    if (!first->info)
        return;
    struct hints hints = proposed_hints(first, true);
    const char *mismatch = NULL;
    for (int i = 1; i < count && !mismatch; i++) {
        struct hints other = proposed_hints(all[i], false);
        mismatch = ((struct proposal *)all[i])->info ? hints_difference(&hints, &other) : NULL;
    }
    first->shared->mismatch = mismatch;
    if (!mismatch)
        first->shared->hints = hints;
}

int file_set_info(struct file *file, const struct info *info)
{
    struct io_timer timer = io_timer_start(file);
    MPI_TRY(file_meet(file, 4, &(struct proposal){file->shared, info}, adopt_hints));
    return io_timer_stop(timer, MPI_SUCCESS);
}

struct info *file_get_info(const struct file *file)
{
    const struct file_shared *shared = file->shared;
    struct info *info = hints_to_info(&shared->hints, &file_rules(shared)->hints);
    const char *type = shared->locks_calls ? "nfs" : shared->strategy->file_system;
    g_autofree char *upper = g_ascii_strup(type ? type : "ufs", -1);
    g_autoptr(GString) text = g_string_new(upper);
    info_set(info, "romio_filesystem_type", g_string_append_c(text, ':')->str);
    g_string_truncate(text, 0);
    for (int i = 0; i < shared->team.aggregator_count && text->len < LISTED_AGGREGATORS_LIMIT; i++)
        g_string_append_printf(text, "%d ", shared->team.aggregators[i]);
    info_set(info, "romio_aggregator_list", text->str);
    return info;
}
