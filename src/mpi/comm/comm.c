#include "mpi/comm/comm.h"

#include "mpi/comm/topology.h"
#include "mpi/object/object.h"

static struct pool views = POOL_OF(struct comm);

struct comm_shared *comm_shared_new(struct group *first, struct group *second)
{
    static int made;
    struct comm_shared *shared = g_new(struct comm_shared, 1);
    *shared = (struct comm_shared){.id = made++, .group = first};
    if (second) {
        shared->group = group_union(first, second);
        shared->first_side_size = first->size;
        shared->sides[0] = first;
        shared->sides[1] = second;
    }
    shared->references = shared->group->size;
    return shared;
}

static void release_shared(struct comm_shared *shared)
{
    if (--shared->references > 0)
        return;
    if (shared->coll)
        shared->free_coll(shared->coll);
    if (shared->topology)
        topology_release(shared->topology);
    for (int side = 0; side < 2 && shared->sides[side]; side++)
        group_release(shared->sides[side]);
    group_release(shared->group);
    g_free(shared);
}

struct comm *comm_join(struct comm_shared *shared)
{
    int member = group_rank_of(shared->group, rank_current->place.rank);
    struct comm *comm = pool_take(&views);
    *comm = (struct comm){.shared = shared,
                          .references = 1,
                          .handle = MPI_COMM_NULL,
                          .rank = member,
                          .member = member,
                          .group = shared->group,
                          .remote = shared->group};
    if (comm_is_inter(comm)) {
        bool second = member >= shared->first_side_size;
        comm->rank -= second ? shared->first_side_size : 0;
        comm->group = shared->sides[second];
        comm->remote = shared->sides[!second];
    }
    return comm;
}

static struct comm *join_predefined(struct comm_shared *shared, MPI_Comm handle)
{
    struct comm *comm = comm_join(shared);
    comm->handle = handle;
    return comm;
}

static struct comm *world_of(struct process *process)
{
    struct job *job = process->job;
    if (!job->world)
        job->world = comm_shared_new(group_strided(job->first_rank, 1, job->size), NULL);
    return process->world = join_predefined(job->world, MPI_COMM_WORLD);
}

static struct comm *self_of(struct process *process)
{
    struct group *alone = group_strided(process->rank->place.rank, 1, 1);
    return process->self = join_predefined(comm_shared_new(alone, NULL), MPI_COMM_SELF);
}

struct comm *comm_of(MPI_Comm handle)
{
    struct process *process = process_current();
    if (handle == MPI_COMM_WORLD)
        return process->world ? process->world : world_of(process);
    if (handle == MPI_COMM_SELF)
        return process->self ? process->self : self_of(process);
    return handle_lookup(HANDLE_COMM, handle);
}

struct comm *comm_hold(struct comm *comm)
{
    comm->references++;
    return comm;
}

void comm_release(struct comm *comm)
{
    if (--comm->references > 0)
        return;
    release_shared(comm->shared);
    pool_give(&views, comm);
}

MPI_Comm comm_publish(struct comm *comm, const struct comm *parent)
{
    if (!comm)
        return MPI_COMM_NULL;
    comm->handle = handle_create(HANDLE_COMM, comm);
    object_inherit_errhandler(comm->handle, parent->handle);
    return comm->handle;
}

void comm_describe(const struct comm *comm, GString *text)
{
    if (comm->handle == MPI_COMM_WORLD)
        g_string_append(text, "MPI_COMM_WORLD");
    else if (comm->handle == MPI_COMM_SELF)
        g_string_append(text, "MPI_COMM_SELF");
    else if (comm_is_inter(comm))
        g_string_append_printf(text, "an intercommunicator of %d and %d ranks", comm_size(comm),
                               comm->remote->size);
    else
        g_string_append_printf(text, "a communicator of %d rank%s", comm_size(comm),
                               comm_size(comm) == 1 ? "" : "s");
}
