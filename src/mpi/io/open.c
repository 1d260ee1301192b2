/* Opening, closing and deleting. */
#include "base/message.h"
#include "mpi/comm/topology.h"
#include "mpi/io/driver.h"
#include "mpi/io/lock_mode.h"
#include "mpi/newcomm/create.h"
#include "mpi/object/object.h"

#include <errno.h>

/* What each rank brings to an open. */
struct opening {
    struct file *file;
    const char *name;   /* interned */
    const char *prefix; /* the driver that the name asks for, or NULL */
    int amode;
    int grid_rows;
    const struct info *info;
    struct info *system_hints; /* rank 0's hold for all */
};

static const char *const prefixes[] = {"ufs", "nfs", "lustre", "gpfs", NULL};
/* ROMIO's other drivers. */
static const char *const unmodelled_prefixes[] = {"panfs", "xfs", "pvfs2",   "testfs",
                                                  "daos",  "ime", "quobyte", NULL};

/* Takes a prefix such as "lustre:" off the name. Any other text before a colon is part of it. */
static int split_prefix(const char **name, const char **prefix)
{
    const char *colon = strchr(*name, ':');
    g_autofree char *word = g_ascii_strdown(*name, colon ? colon - *name : 0);
    if (g_strv_contains(unmodelled_prefixes, word))
        return mpi_error(MPI_ERR_IO,
                         "takes \"%s:\" in \"%s\" for a file system, and models only ufs:, nfs:, "
                         "lustre: and gpfs:\n  if it is part of the name, put ./ in front",
                         word, *name);
    if (g_strv_contains(prefixes, word)) {
        *prefix = g_intern_string(word);
        *name = colon + 1;
    }
    return MPI_SUCCESS;
}

static int read_name(const char **name, const char **prefix)
{
    if (!*name)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as filename");
    MPI_TRY(split_prefix(name, prefix));
    if (!**name)
        return host_error(ENOENT, "find", "a file with an empty name");
    const char *forced = mpi.payload ? g_getenv("ROMIO_FSTYPE_FORCE") : NULL;
    return forced ? split_prefix(&forced, prefix) : MPI_SUCCESS;
}

static int check_amode(int amode)
{
    int access = amode & (MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY);
    if (access == 0 || (access & (access - 1)) != 0)
        return mpi_error(MPI_ERR_AMODE, "needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and "
                                        "MPI_MODE_RDWR");
    if (amode & MPI_MODE_RDONLY && amode & (MPI_MODE_CREATE | MPI_MODE_EXCL))
        return mpi_error(MPI_ERR_AMODE, "cannot create a file with MPI_MODE_RDONLY");
    if (amode & MPI_MODE_RDWR && amode & MPI_MODE_SEQUENTIAL)
        return mpi_error(MPI_ERR_AMODE, "cannot join MPI_MODE_SEQUENTIAL with MPI_MODE_RDWR");
    return MPI_SUCCESS;
}

static struct hint_sources sources_of(const struct opening *first, const struct info *info)
{
    return (struct hint_sources){first->name, first->system_hints, info};
}

static const char *find_mismatch(const struct file_shared *shared, const struct opening *first,
                                 const struct opening *other)
{
    if (other->amode != first->amode)
        return "access mode";
    if (other->name != first->name) {
        g_autofree char *one = g_path_get_basename(first->name);
        g_autofree char *another = g_path_get_basename(other->name);
        if (!g_str_equal(one, another))
            return "file name";
    }
    if (!other->info || !first->info)
        return NULL;
    struct hints hints = driver_wanted_hints(sources_of(first, other->info));
    return hints_difference(&hints, &shared->hints);
}

static void make_shared(void **all, int count)
{
    const struct opening *first = all[0];
    struct file_shared *shared = g_new(struct file_shared, 1);
    *shared = (struct file_shared){.references = count,
                                   .amode = first->amode,
                                   .members = g_new(struct file *, count),
                                   .team = {.size = count,
                                            .nodes = coll_nodes(first->file->comm->shared),
                                            .grid_rows = first->grid_rows}};
    /* For now: the file system shows its type only when the file is opened. */
    shared->hints = driver_wanted_hints(sources_of(first, first->info));
    for (int member = 1; member < count && !shared->mismatch; member++)
        shared->mismatch = find_mismatch(shared, first, all[member]);
    for (int member = 0; member < count; member++) {
        struct opening *opening = all[member];
        opening->file->shared = shared;
        shared->members[member] = opening->file;
    }
}

static void file_free(struct file *file)
{
    struct file_shared *shared = file->shared;
    if (--shared->references == 0) {
        g_free(shared->team.aggregators);
        g_free(shared->members);
        g_free(shared);
    }
    view_clear(&file->view);
    comm_release(file->comm);
    g_free(file);
}

/* Rank 0 finds or creates the file, before the others open it. */
static void open_first(const struct opening *opening)
{
    struct file *file = opening->file;
    struct file_shared *shared = file->shared;
    struct host_answer answer = host_open(opening->name, shared->amode, opening->system_hints);
    shared->error = answer.error;
    shared->path = answer.path;
    shared->host = answer.link;
    if (answer.error) {
        RANK_AWAIT(storage_look_up, file_place(file), shared->path);
        return;
    }
    struct storage_open how = driver_wanted_layout(shared->hints, opening->prefix);
    how.create = shared->is_new = !answer.existed;
    how.size = answer.size;
    struct join join = {0};
    file->storage = shared->storage =
        storage_open(file_place(file), shared->path, &how, join_branch(&join));
    /* Something that the model does not see may have changed the file since it last met it. */
    if (host_attach(shared->host, shared->storage) && file_size(file) != answer.size)
        storage_resize(shared->storage, file_place(file), answer.size, join_branch(&join));
    const struct storage_layout *layout = storage_layout(shared->storage);
    driver_choose(shared, opening->prefix ? opening->prefix : layout->type,
                  sources_of(opening, opening->info));
    if (shared->amode & MPI_MODE_APPEND)
        shared->pointer = file_size(file);
    io_open_event_emit(&(struct io_open_event){
        shared->path, shared->team.size, shared->team.nodes->node_count,
        shared->team.aggregator_count, shared->strategy->name, layout->type, layout->stripe_size,
        layout->stripe_count, layout->components, engine.site, file_rules(shared)->hints.obeyed,
        file_rules(shared)->hints.only_for_reads});
    rank_join(&join);
}

static bool is_on_other_disk(const struct file *file)
{
    const struct file_shared *shared = file->shared;
    int first = file_place(shared->members[0]).host, own = file_place(file).host;
    return own != first && storage_owner(own, shared->path) != storage_owner(first, shared->path);
}

void file_open_late(struct file *file, struct callback done)
{
    const struct file_shared *shared = file->shared;
    struct storage_open how = {.size = file_size(file), .beside = shared->storage};
    if (is_on_other_disk(file)) {
        const struct storage_file *part = storage_find(file_place(file), shared->path);
        how.create = shared->is_new && !(part && storage_is_open(part));
        how.beside = NULL;
        how.whole = storage_is_node_local(shared->storage) ? NULL : shared->storage;
    }
    file->is_open = true;
    file->storage = storage_open(file_place(file), shared->path, &how, done);
}

/* As in ROMIO, only the first rank creates the file, so the others may not find it. */
static void look_on_own_disk(struct file *file, const char *name)
{
    struct file_shared *shared = file->shared;
    bool only_reads = shared->amode & MPI_MODE_RDONLY;
    if (!mpi.payload) {
        if (!only_reads)
            message_warn_once("ranks on several nodes write one file on the nodes' own disks; on "
                              "the real machine each would hold only its node's part");
        return;
    }
    enum host_likeness found = host_compare(shared->host, name);
    if (found == HOST_ABSENT) {
        shared->is_missing = true;
        file->is_open = false;
    } else if (found == HOST_OTHER || !only_reads) {
        message_fatal(
            "ranks on several nodes open %s together, but each node has a file of its own "
            "under that name; that is modelled only for reading copies that no node has changed\n"
            "  open it for each node, or put it on a shared file system with fs.map",
            shared->path);
    }
}

/* Rank 0 lets go of the host's file. Returns an errno. */
static int let_go(struct file *file, bool remove)
{
    struct file_shared *shared = file->shared;
    int error = host_close(g_steal_pointer(&shared->host), shared->path, remove);
    if (remove)
        RANK_AWAIT(storage_unlink, file_place(file), shared->path);
    return error;
}

static int give_up(struct file *file)
{
    struct file_shared *shared = file->shared;
    if (file->is_open)
        RANK_AWAIT(storage_close, file->storage, file_place(file));
    if (file->comm->rank == 0)
        let_go(file, false);
    return mpi_error(MPI_ERR_NO_SUCH_FILE,
                     "cannot open %s on every node, as it is on one node's own disk\n"
                     "  open it for each node, or put it on a shared file system with fs.map",
                     shared->path);
}

/* The file's driver, known only now, obeys a cb_config_list that names none of its hosts. */
static int refuse_hosts(struct file *file)
{
    if (file->comm->rank == 0) {
        RANK_AWAIT(storage_close, file->storage, file_place(file));
        let_go(file, file->shared->is_new);
    }
    file_synchronise(file, COLL_BARRIER);
    return mpi_error(MPI_ERR_IO, "has no aggregator: cb_config_list \"%s\" matches no host",
                     file->shared->hints.cb_config_list);
}

static int open_together(struct opening *opening)
{
    struct file *file = opening->file;
    MPI_TRY(file_meet(file, 4, opening, make_shared));
    struct file_shared *shared = file->shared;
    if (file->comm->rank == 0)
        open_first(opening);
    file_synchronise(file, COLL_BCAST);
    MPI_TRY(host_error(shared->error, "open", shared->path));
    if (shared->team.aggregator_count == 0)
        return refuse_hosts(file);
    file->pointer = shared->pointer;
    /* Over SimGrid's <disk>s, SMPI opens one file, and each rank uses its own disk. */
    if (storage_is_node_local(shared->storage) && is_on_other_disk(file))
        look_on_own_disk(file, opening->name);
    if (file->comm->rank != 0 && file->is_open)
        RANK_AWAIT(file_open_late, file);
    lock_mode_open(file);
    file_synchronise(file, COLL_ALLREDUCE);
    return shared->is_missing ? give_up(file) : MPI_SUCCESS;
}

static int grid_rows_of(const struct comm *comm)
{
    const struct topology *topology = comm->shared->topology;
    bool is_grid = topology && topology->kind == MPI_CART && topology->dimension_count > 1;
    return is_grid ? topology->dimensions[0] : 0;
}

int file_open(struct comm *comm, const char *name, int amode, const struct info *info,
              MPI_File *handle)
{
    *handle = MPI_FILE_NULL;
    if (comm_is_inter(comm))
        return mpi_error(MPI_ERR_COMM, "cannot open a file on an intercommunicator");
    MPI_TRY(check_amode(amode));
    struct opening opening = {.amode = amode, .grid_rows = grid_rows_of(comm), .info = info};
    MPI_TRY(read_name(&name, &opening.prefix));
    opening.name = g_intern_string(name);
    sim_time start = engine_now();
    opening.system_hints = comm->rank == 0 ? driver_system_hints() : NULL;

    struct file *file = opening.file = g_new(struct file, 1);
    *file = (struct file){.comm = comm_dup_private(comm), .process = process_current()};
    view_init(&file->view);
    int code = open_together(&opening);
    g_clear_pointer(&opening.system_hints, info_free);
    if (code != MPI_SUCCESS) {
        file_free(file);
        return code;
    }
    file->handle = handle_create(HANDLE_FILE, file);
    object_inherit_errhandler(file->handle, HANDLE_FILE_NULL);
    *handle = handle_to_file(file->handle);
    return io_timer_stop((struct io_timer){file->shared->path, start}, MPI_SUCCESS);
}

int file_close(struct file *file)
{
    struct io_timer timer = io_timer_start(file);
    file_synchronise(file, COLL_BARRIER);
    pointer_close(file);
    lock_mode_close(file);
    if (file->is_open)
        RANK_AWAIT(storage_close, file->storage, file_place(file));
    int error =
        file->comm->rank == 0 ? let_go(file, file->shared->amode & MPI_MODE_DELETE_ON_CLOSE) : 0;
    if (file->shared->amode & MPI_MODE_DELETE_ON_CLOSE)
        file_synchronise(file, COLL_BARRIER);
    file->process->error_handle = HANDLE_FILE_NULL;
    object_free_handle(file->handle);
    file_free(file);
    return io_timer_stop(timer, host_error(error, "close", timer.path));
}

int file_delete(const char *name)
{
    const char *prefix;
    MPI_TRY(read_name(&name, &prefix));
    struct host_answer answer = host_delete(name);
    RANK_AWAIT(answer.error ? storage_look_up : storage_unlink, rank_current->place, answer.path);
    return host_error(answer.error, "delete", answer.path);
}
