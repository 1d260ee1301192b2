/* Sends, receives and probes. */
#include "mpi/p2p/p2p.h"
#include "abi/abi.h"
#include "abi/arguments.h"

static int check_peer(struct p2p_peer peer, bool receives)
{
    if (peer.rank != MPI_PROC_NULL && !(receives && peer.rank == MPI_ANY_SOURCE))
        MPI_TRY(argument_rank(peer.rank, peer.comm->remote, receives ? "source" : "dest"));
    return receives && peer.tag == MPI_ANY_TAG ? MPI_SUCCESS : argument_tag(peer.tag);
}

/* One send or receive, as the program describes it. */
struct arguments {
    enum p2p_mode mode;
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    struct p2p_peer peer;
};

static int resolve(struct arguments arguments, struct p2p_part *part)
{
    part->mode = arguments.mode;
    part->peer = arguments.peer;
    MPI_TRY(buffer_resolve_for(part->peer.rank, arguments.buffer, arguments.count, arguments.type,
                               &part->buffer));
    return check_peer(part->peer, part->mode == P2P_RECEIVE);
}

static int start(struct arguments arguments, MPI_Request *request, MPI_Status *status)
{
    struct p2p_part part;
    MPI_TRY(resolve(arguments, &part));
    return p2p_start(&part, request, status);
}

static int prepare(struct arguments arguments, MPI_Request *request)
{
    struct p2p_part part;
    MPI_TRY(resolve(arguments, &part));
    *request = p2p_prepare(&part);
    return MPI_SUCCESS;
}

#define PARAMETERS MPI_Count count, MPI_Datatype datatype, int peer, int tag, struct comm *comm
#define ARGUMENTS(mode) ((struct arguments){mode, buf, count, datatype, {comm, peer, tag}})

/* A blocking send has no request. A ready send is a standard one. */
int abi_send(const void *buf, PARAMETERS, MPI_Request *request)
{
    return start(ARGUMENTS(P2P_STANDARD), request, MPI_STATUS_IGNORE);
}

int abi_send_init(const void *buf, PARAMETERS, MPI_Request *request)
{
    return prepare(ARGUMENTS(P2P_STANDARD), request);
}

int abi_ssend(const void *buf, PARAMETERS, MPI_Request *request)
{
    return start(ARGUMENTS(P2P_SYNCHRONOUS), request, MPI_STATUS_IGNORE);
}

int abi_ssend_init(const void *buf, PARAMETERS, MPI_Request *request)
{
    return prepare(ARGUMENTS(P2P_SYNCHRONOUS), request);
}

int abi_bsend(const void *buf, PARAMETERS, MPI_Request *request)
{
    return start(ARGUMENTS(P2P_BUFFERED), request, MPI_STATUS_IGNORE);
}

int abi_bsend_init(const void *buf, PARAMETERS, MPI_Request *request)
{
    return prepare(ARGUMENTS(P2P_BUFFERED), request);
}

int abi_recv(void *buf, PARAMETERS, MPI_Status *status)
{
    return start(ARGUMENTS(P2P_RECEIVE), NULL, status);
}

int abi_irecv(void *buf, PARAMETERS, MPI_Request *request)
{
    return start(ARGUMENTS(P2P_RECEIVE), request, MPI_STATUS_IGNORE);
}

int abi_recv_init(void *buf, PARAMETERS, MPI_Request *request)
{
    return prepare(ARGUMENTS(P2P_RECEIVE), request);
}

static int exchange(struct arguments out, struct arguments in, MPI_Request *request,
                    MPI_Status *status)
{
    struct p2p_part send, receive;
    MPI_TRY(resolve(out, &send));
    MPI_TRY(resolve(in, &receive));
    return p2p_exchange(&send, &receive, request, status);
}

int abi_sendrecv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                 int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int source,
                 int recvtag, struct comm *comm, MPI_Status *status)
{
    struct arguments out = {P2P_STANDARD, sendbuf, sendcount, sendtype, {comm, dest, sendtag}};
    struct arguments in = {P2P_RECEIVE, recvbuf, recvcount, recvtype, {comm, source, recvtag}};
    return exchange(out, in, NULL, status);
}

int abi_sendrecv_replace(void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int sendtag,
                         int source, int recvtag, struct comm *comm, MPI_Status *status)
{
    struct arguments out = {P2P_REPLACED, buf, count, datatype, {comm, dest, sendtag}};
    struct arguments in = {P2P_RECEIVE, buf, count, datatype, {comm, source, recvtag}};
    return exchange(out, in, NULL, status);
}

int abi_isendrecv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                  int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int source, int recvtag, struct comm *comm, MPI_Request *request)
{
    struct arguments out = {P2P_STANDARD, sendbuf, sendcount, sendtype, {comm, dest, sendtag}};
    struct arguments in = {P2P_RECEIVE, recvbuf, recvcount, recvtype, {comm, source, recvtag}};
    return exchange(out, in, request, MPI_STATUS_IGNORE);
}

int abi_isendrecv_replace(void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int sendtag,
                          int source, int recvtag, struct comm *comm, MPI_Request *request)
{
    struct arguments out = {P2P_REPLACED, buf, count, datatype, {comm, dest, sendtag}};
    struct arguments in = {P2P_RECEIVE, buf, count, datatype, {comm, source, recvtag}};
    return exchange(out, in, request, MPI_STATUS_IGNORE);
}

/* It blocks if `flag` is NULL, and claims the message unless `message` is. */
int abi_improbe(int source, int tag, struct comm *comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    struct p2p_peer peer = {comm, source, tag};
    MPI_TRY(check_peer(peer, true));
    bool found = p2p_probe(peer, !flag, message, status);
    if (flag)
        *flag = found;
    return MPI_SUCCESS;
}

int abi_mprobe(int source, int tag, struct comm *comm, MPI_Message *message, MPI_Status *status)
{
    return abi_improbe(source, tag, comm, NULL, message, status);
}

int abi_iprobe(int source, int tag, struct comm *comm, int *flag, MPI_Status *status)
{
    return abi_improbe(source, tag, comm, flag, NULL, status);
}

int abi_probe(int source, int tag, struct comm *comm, MPI_Status *status)
{
    return abi_improbe(source, tag, comm, NULL, NULL, status);
}

static int receive_claimed(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
                           MPI_Request *request, MPI_Status *status)
{
    struct buffer buffer;
    int source = *message == MPI_MESSAGE_NO_PROC ? MPI_PROC_NULL : MPI_ANY_SOURCE;
    MPI_TRY(buffer_resolve_for(source, buf, count, datatype, &buffer));
    return p2p_receive_claimed(&buffer, message, request, status);
}

int abi_mrecv(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
              MPI_Status *status)
{
    return receive_claimed(buf, count, datatype, message, NULL, status);
}

int abi_imrecv(void *buf, MPI_Count count, MPI_Datatype datatype, MPI_Message *message,
               MPI_Request *request)
{
    return receive_claimed(buf, count, datatype, message, request, MPI_STATUS_IGNORE);
}

int abi_buffer_attach(void *buffer, MPI_Count size)
{
    if (size < 0)
        return mpi_error(MPI_ERR_ARG, "was given %lld as size, which must not be negative",
                         (long long)size);
    return p2p_attach_buffer(buffer, size);
}

int abi_buffer_detach(void *buffer_addr, struct numbers size)
{
    int64_t bytes;
    p2p_detach_buffer(buffer_addr, &bytes);
    numbers_set(size, bytes, MPI_UNDEFINED);
    return MPI_SUCCESS;
}
