/* Communicators. */
#include "abi/abi.h"
#include "abi/arguments.h"
#include "mpi/newcomm/create.h"
#include "mpi/object/info.h"
#include "mpi/object/object.h"
#include "mpi/request/request.h"

int abi_comm_rank(struct comm *comm, int *rank)
{
    *rank = comm->rank;
    return MPI_SUCCESS;
}

int abi_comm_size(struct comm *comm, int *size)
{
    *size = comm_size(comm);
    return MPI_SUCCESS;
}

int abi_comm_group(struct comm *comm, MPI_Group *group)
{
    *group = group_publish(comm->group);
    return MPI_SUCCESS;
}

int abi_comm_test_inter(struct comm *comm, int *flag)
{
    *flag = comm_is_inter(comm);
    return MPI_SUCCESS;
}

/* As in MPICH, the remote group of an intracommunicator is its own. */
int abi_comm_remote_size(struct comm *comm, int *size)
{
    *size = comm->remote->size;
    return MPI_SUCCESS;
}

int abi_comm_remote_group(struct comm *comm, MPI_Group *group)
{
    *group = group_publish(comm->remote);
    return MPI_SUCCESS;
}

int abi_comm_get_parent(MPI_Comm *parent)
{
    *parent = MPI_COMM_NULL; /* no rank is spawned */
    return MPI_SUCCESS;
}

int abi_comm_compare(struct comm *comm1, struct comm *comm2, int *result)
{
    G_STATIC_ASSERT(MPI_IDENT < MPI_CONGRUENT && MPI_CONGRUENT < MPI_SIMILAR &&
                    MPI_SIMILAR < MPI_UNEQUAL);
    int local = group_compare(comm1->group, comm2->group);
    int remote = group_compare(comm1->remote, comm2->remote);
    *result = comm1 == comm2 ? MPI_IDENT : MAX(MAX(local, remote), MPI_CONGRUENT);
    return MPI_SUCCESS;
}

/* The standard's hints. They are promises by the program, and change no cost. */
static const char *const assertions[] = {"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                                         "mpi_assert_exact_length", "mpi_assert_allow_overtaking"};

int abi_comm_set_info(struct comm *comm, struct info *info)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(assertions); i++) {
        const char *value = info_get(info, assertions[i]);
        if (g_strcmp0(value, "true") == 0)
            comm->assertions |= 1U << i;
        else if (g_strcmp0(value, "false") == 0)
            comm->assertions &= ~(1U << i);
    }
    return MPI_SUCCESS;
}

int abi_comm_get_info(struct comm *comm, MPI_Info *info_used)
{
    struct info *info = info_new();
    for (unsigned i = 0; i < G_N_ELEMENTS(assertions); i++)
        info_set(info, assertions[i], comm->assertions >> i & 1 ? "true" : "false");
    *info_used = info_publish(info);
    return MPI_SUCCESS;
}

static void discard(MPI_Comm *handle)
{
    struct comm *comm = comm_of(*handle);
    object_free_handle(*handle);
    *handle = comm->handle = MPI_COMM_NULL;
    comm_release(comm);
}

int abi_comm_free(MPI_Comm *comm)
{
    if (!comm_of(*comm))
        return mpi_error(MPI_ERR_COMM, "was given a communicator that is null or has been freed");
    if (*comm == MPI_COMM_WORLD || *comm == MPI_COMM_SELF)
        return mpi_error(MPI_ERR_COMM, "cannot free a predefined communicator");
    MPI_TRY(object_delete_attributes(*comm));
    discard(comm);
    return MPI_SUCCESS;
}

/* All of a duplication but its messages. */
static int duplicate(struct comm *comm, struct info *info, MPI_Comm *newcomm)
{
    struct comm *clone = comm_clone(comm);
    abi_comm_set_info(clone, info);
    *newcomm = comm_publish(clone, comm);
    int code = object_copy_attributes(*newcomm, comm->handle);
    if (code != MPI_SUCCESS) {
        object_delete_attributes(*newcomm);
        discard(newcomm);
    }
    return code;
}

int abi_comm_dup_with_info(struct comm *comm, struct info *info, MPI_Comm *newcomm)
{
    coll_wait(comm, COMM_CONTEXT_COST);
    return duplicate(comm, info, newcomm);
}

int abi_comm_dup(struct comm *comm, MPI_Comm *newcomm)
{
    return abi_comm_dup_with_info(comm, NULL, newcomm);
}

struct duplication {
    struct request request;
    struct comm *original;
};

static int describe_duplication(const void *duplication, GString *text)
{
    return coll_describe_wait(((const struct duplication *)duplication)->original, text);
}

static void end_duplication(void *request)
{
    request_complete(request);
}

static void destroy_duplication(struct request *request)
{
    comm_release(((struct duplication *)request)->original);
    g_free(request);
}

int abi_comm_idup_with_info(struct comm *comm, struct info *info, MPI_Comm *newcomm,
                            MPI_Request *request)
{
    static const struct request_type type = {.class = CALL_CLASS_SETUP,
                                             .describe = describe_duplication,
                                             .destroy = destroy_duplication};
    struct duplication *duplication = g_new(struct duplication, 1);
    request_init(&duplication->request, &type, comm->handle);
    duplication->original = comm_hold(comm);
    coll_play(comm, COMM_CONTEXT_COST, CALLBACK(end_duplication, duplication));
    *request = request_publish(&duplication->request);
    int code = duplicate(comm, info, newcomm);
    if (code != MPI_SUCCESS)
        request_free(request);
    return code;
}

int abi_comm_idup(struct comm *comm, MPI_Comm *newcomm, MPI_Request *request)
{
    return abi_comm_idup_with_info(comm, NULL, newcomm, request);
}

int abi_comm_split(struct comm *comm, int color, int key, MPI_Comm *newcomm)
{
    *newcomm = comm_publish(comm_split(comm, color, key), comm);
    return MPI_SUCCESS;
}

static int check_subgroup(const struct comm *comm, struct group *group)
{
    if (!group_is_within(group, comm->group))
        return mpi_error(MPI_ERR_GROUP,
                         "was given a group with ranks from outside the communicator");
    return MPI_SUCCESS;
}

int abi_comm_create(struct comm *comm, struct group *group, MPI_Comm *newcomm)
{
    MPI_TRY(check_subgroup(comm, group));
    *newcomm = comm_publish(comm_create(comm, group), comm);
    return MPI_SUCCESS;
}

int abi_comm_create_group(struct comm *comm, struct group *group, int tag, MPI_Comm *newcomm)
{
    MPI_TRY(argument_intra(comm));
    MPI_TRY(argument_tag(tag));
    MPI_TRY(check_subgroup(comm, group));
    *newcomm = comm_publish(comm_create_group(comm, group, tag), comm);
    return MPI_SUCCESS;
}

static int check_bridge(struct comm_bridge bridge)
{
    if (!bridge.peers)
        return mpi_error(MPI_ERR_COMM, "was given a peer_comm that is null or has been freed");
    MPI_TRY(argument_rank(bridge.remote_leader, bridge.peers->remote, "remote_leader"));
    if (comm_peer(bridge.peers, bridge.remote_leader) == process_current())
        return mpi_error(MPI_ERR_RANK, "was given the local leader as remote_leader");
    return MPI_SUCCESS;
}

int abi_intercomm_create(struct comm *local_comm, int local_leader, MPI_Comm peer_comm,
                         int remote_leader, int tag, MPI_Comm *newintercomm)
{
    MPI_TRY(argument_intra(local_comm));
    MPI_TRY(argument_rank(local_leader, local_comm->group, "local_leader"));
    MPI_TRY(argument_tag(tag));
    struct comm_bridge bridge = {NULL, remote_leader, tag};
    if (local_comm->rank == local_leader) {
        bridge.peers = comm_of(peer_comm);
        MPI_TRY(check_bridge(bridge));
    }
    struct comm *created;
    MPI_TRY(comm_create_inter(local_comm, local_leader, bridge, &created));
    *newintercomm = comm_publish(created, local_comm);
    return MPI_SUCCESS;
}

int abi_intercomm_merge(struct comm *intercomm, int high, MPI_Comm *newintracomm)
{
    if (!comm_is_inter(intercomm))
        return mpi_error(MPI_ERR_COMM, "needs an intercommunicator");
    *newintracomm = comm_publish(comm_merge(intercomm, high), intercomm);
    return MPI_SUCCESS;
}
