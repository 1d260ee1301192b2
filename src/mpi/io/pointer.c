/* File pointers. The shared one costs what ROMIO's does: it lives in a hidden file, under a lock.
 */
#include "models/network/network.h"
#include "mpi/io/file.h"

static const struct range pointer_bytes = {0, sizeof(int64_t)};

static void open_hidden_file(struct file *file)
{
    static int serial;
    struct file_shared *shared = file->shared;
    bool create = !shared->pointer_storage;
    if (create) {
        const char *slash = strrchr(shared->path, '/');
        int folder = slash ? (int)(slash + 1 - shared->path) : 0;
        g_autofree char *path = g_strdup_printf("%.*s.%s.shfp.%d", folder, shared->path,
                                                shared->path + folder, serial++);
        shared->pointer_path = g_intern_string(path);
    }
    struct join join = {0};
    shared->pointer_storage = storage_open(
        file_place(file), shared->pointer_path,
        &(struct storage_open){.create = create, .beside = shared->storage}, join_branch(&join));
    file->pointer_is_open = true;
    rank_join(&join);
}

static void change_lock(struct file *file, __typeof__(storage_lock) *change)
{
    if (!file->pointer_is_open)
        open_hidden_file(file);
    RANK_AWAIT(change, file->shared->pointer_storage, file_place(file), pointer_bytes);
}

static void access_pointer(struct file *file, enum storage_op op)
{
    struct join join = {0};
    /* On a full file system the data's own write reports the error. */
    if (storage_access(file->shared->pointer_storage, file_place(file), op, pointer_bytes, 0,
                       join_branch(&join)))
        rank_join(&join);
}

int64_t pointer_advance(struct file *file, int64_t etypes)
{
    change_lock(file, storage_lock);
    access_pointer(file, STORAGE_READ);
    int64_t before = file->shared->pointer;
    file->shared->pointer = MIN(before + MIN(etypes, FILE_LIMIT), FILE_LIMIT);
    if (etypes)
        access_pointer(file, STORAGE_WRITE);
    change_lock(file, storage_unlock);
    return before;
}

void pointer_set(struct file *file, int64_t offset)
{
    change_lock(file, storage_lock);
    file->shared->pointer = offset;
    access_pointer(file, STORAGE_WRITE);
    change_lock(file, storage_unlock);
}

static void receive_turn(void *arg)
{
    struct file *file = arg;
    file->turns++;
    process_notify(file->process);
}

static int describe_turn(const void *subject, GString *text)
{
    const struct file *file = subject;
    g_string_append_printf(text, "its turn at the shared pointer of %s", file->shared->path);
    return group_at(file->comm->group, file->comm->rank - 1);
}

int64_t pointer_advance_in_order(struct file *file, int64_t etypes)
{
    int rank = file->comm->rank;
    if (rank > 0) {
        while (!file->turns)
            process_block((struct process_wait){describe_turn, file});
        file->turns--;
        process_waited_until(file->process, engine_now());
    }
    int64_t before = pointer_advance(file, etypes);
    if (rank + 1 < comm_size(file->comm)) {
        struct file *next = file->shared->members[rank + 1];
        network_send(&(struct transfer){.from = file_place(file),
                                        .to = file_place(next),
                                        .traffic = TRAFFIC_EXCHANGE,
                                        .arrived = CALLBACK(receive_turn, next)});
    }
    /* No rank may move the pointer again before the last has had its turn. */
    file_synchronise(file, COLL_BARRIER);
    return before;
}

void pointer_close(struct file *file)
{
    struct file_shared *shared = file->shared;
    struct join join = {0};
    if (file->pointer_is_open)
        storage_close(shared->pointer_storage, file_place(file), join_branch(&join));
    if (shared->pointer_storage && file->comm->rank == 0)
        storage_unlink(file_place(file), shared->pointer_path, join_branch(&join));
    rank_join(&join);
}

static int find_target(struct file *file, int64_t current, int64_t *offset, int whence)
{
    if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END)
        return mpi_error(MPI_ERR_ARG, "was given %d as whence", whence);
    if (whence == MPI_SEEK_END)
        file_settle_size(file);
    int64_t base = whence == MPI_SEEK_SET   ? 0
                   : whence == MPI_SEEK_CUR ? current
                                            : view_end(&file->view, file_size(file));
    if (*offset < -base || *offset > FILE_LIMIT - base)
        return mpi_error(MPI_ERR_ARG, "cannot move by %lld from offset %lld", (long long)*offset,
                         (long long)base);
    *offset += base;
    return MPI_SUCCESS;
}

int file_seek(struct file *file, int64_t offset, int whence)
{
    MPI_TRY(file_check_not_sequential(file));
    if (whence == MPI_SEEK_END)
        file_stat_size(file);
    MPI_TRY(find_target(file, file->pointer, &offset, whence));
    file->pointer = offset;
    return MPI_SUCCESS;
}

int file_seek_shared(struct file *file, int64_t offset, int whence)
{
    MPI_TRY(file_check_not_sequential(file));
    struct io_timer timer = io_timer_start(file);
    MPI_TRY(file_agree(file, offset, "offset"));
    MPI_TRY(find_target(file, file->shared->pointer, &offset, whence));
    MPI_TRY(file_agree(file, whence, "whence"));
    if (file->comm->rank == 0) {
        if (whence == MPI_SEEK_CUR)
            pointer_advance(file, 0);
        pointer_set(file, offset);
    }
    file_synchronise(file, COLL_BARRIER);
    return io_timer_stop(timer, MPI_SUCCESS);
}
