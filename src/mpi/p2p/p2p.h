/* Point-to-point communication. Everything here is for the running rank, takes valid arguments,
 * and may block. */
#pragma once

#include "mpi/comm/comm.h"
#include "mpi/datatype/buffer.h"
#include "mpi/request/request.h"

/* Where a message goes or comes from. The rank may be MPI_PROC_NULL, and a source or its tag a
 * wildcard. */
struct p2p_peer {
    struct comm *comm;
    int rank, tag;
};

enum p2p_mode {
    P2P_STANDARD, /* also a ready send, as in MPICH */
    P2P_SYNCHRONOUS,
    P2P_BUFFERED,
    P2P_REPLACED, /* a standard send from a copy, as its buffer is about to be received into */
    P2P_RECEIVE,
};

/* One send or receive. */
struct p2p_part {
    enum p2p_mode mode;
    struct buffer buffer;
    struct p2p_peer peer;
};

/* These wait for the operation if `request` is NULL. */
int p2p_start(const struct p2p_part *part, MPI_Request *request, MPI_Status *status);
int p2p_exchange(const struct p2p_part *send, const struct p2p_part *receive, MPI_Request *request,
                 MPI_Status *status);

/* An inactive persistent request. */
MPI_Request p2p_prepare(const struct p2p_part *part);

/* Whether a message is there, after waiting for one or else after one poll. If `claimed` is not
 * NULL, the message is taken out of matching, for p2p_receive_claimed. */
bool p2p_probe(struct p2p_peer source, bool block, MPI_Message *claimed, MPI_Status *status);

/* Fails if the handle is not valid. */
int p2p_receive_claimed(const struct buffer *buffer, MPI_Message *claimed, MPI_Request *request,
                        MPI_Status *status);

/* The buffer of buffered sends is only counted: messages are kept in the simulator's memory. */
int p2p_attach_buffer(void *address, int64_t size);
void p2p_detach_buffer(void **address, int64_t *size);

/* The running rank is in MPI_Finalize. Blocks while a send still needs its memory. */
void p2p_finalize(void);
