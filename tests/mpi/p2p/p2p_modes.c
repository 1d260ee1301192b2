/* Every way to send and receive, small and large, between ranks 0 and 1. */
#include "support/expect.h"

#include <stdlib.h>

enum { LARGE = 100000, TAG = 7 };
#define WORLD MPI_COMM_WORLD

/* Globals, so that the data lies in memory that is swapped between ranks. */
static int out[LARGE], in[2 * LARGE];
static int rank, other;

static void fill(int count, int seed)
{
    for (int i = 0; i < count; i++)
        out[i] = seed * LARGE + i;
}

static void expect_data(int count, int seed, int stride)
{
    for (int i = 0; i < count; i++)
        EXPECT(in[i * stride] == seed * LARGE + i);
}

static void expect_status(const MPI_Status *status, int source, int tag, int count)
{
    int received;
    MPI_Get_count(status, MPI_INT, &received);
    EXPECT(status->MPI_SOURCE == source && status->MPI_TAG == tag && received == count);
}

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int request_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void send_in_form(int form, int mode, int count)
{
    static blocking_send *const blocking[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
    static request_send *const immediate[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
    static request_send *const persistent[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init,
                                               MPI_Rsend_init};
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == 0)
        blocking[mode](out, count, MPI_INT, other, TAG, WORLD);
    else
        (form == 1 ? immediate : persistent)[mode](out, count, MPI_INT, other, TAG, WORLD,
                                                   &request);
    if (form == 2)
        MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT((request != MPI_REQUEST_NULL) == (form == 2));
    if (form == 2)
        MPI_Request_free(&request);
}

static void all_modes(int count)
{
    int size = count * (int)sizeof(int) + MPI_BSEND_OVERHEAD, detached_size;
    void *buffer = malloc(size), *detached;
    for (int way = 0; way < 12; way++) {
        MPI_Request request;
        MPI_Status status;
        if (rank == 1)
            MPI_Irecv(in, 2 * LARGE, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Barrier(WORLD);
        if (rank == 0) {
            MPI_Buffer_attach(buffer, size);
            fill(count, way);
            send_in_form(way / 4, way % 4, count);
            fill(count, -1); /* a complete send no longer needs its buffer */
            MPI_Buffer_detach(&detached, &detached_size);
            EXPECT(detached == buffer && detached_size == size);
        } else {
            MPI_Wait(&request, &status);
            expect_status(&status, 0, TAG, count);
            expect_data(count, way, 1);
        }
    }
    free(buffer);
}

static void exchanges(int count)
{
    MPI_Status status;
    MPI_Request request;
    MPI_Datatype spaced;
    MPI_Type_vector(count, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    fill(count, rank);
    in[1] = -5;
    MPI_Isendrecv(out, count, MPI_INT, other, rank, in, 1, spaced, other, other, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_data(count, other, 2);
    EXPECT(in[1] == -5);
    MPI_Sendrecv_replace(in, 1, spaced, other, rank, other, MPI_ANY_TAG, WORLD, &status);
    expect_status(&status, other, other, count);
    expect_data(count, rank, 2);
    MPI_Type_free(&spaced);
    fill(count, 9);
    MPI_Sendrecv(out, count, MPI_INT, 0, 1, in, count, MPI_INT, 0, 1, MPI_COMM_SELF, &status);
    expect_status(&status, 0, 1, count);
    expect_data(count, 9, 1);
}

static void probes(int count)
{
    MPI_Status status;
    MPI_Message message;
    if (rank == 0) {
        MPI_Request request;
        fill(count, 3);
        MPI_Isend(out, count, MPI_INT, 1, TAG, WORLD, &request);
        MPI_Send(&count, 1, MPI_INT, 1, TAG, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        return;
    }
    int found = 0, second;
    while (!found)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, WORLD, &found, &status);
    expect_status(&status, 0, TAG, count);
    MPI_Probe(0, MPI_ANY_TAG, WORLD, &status);
    expect_status(&status, 0, TAG, count);
    MPI_Mprobe(0, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Recv(&second, 1, MPI_INT, 0, TAG, WORLD, MPI_STATUS_IGNORE);
    EXPECT(second == count);
    MPI_Mrecv(in, count, MPI_INT, &message, &status);
    EXPECT(message == MPI_MESSAGE_NULL);
    expect_status(&status, 0, TAG, count);
    expect_data(count, 3, 1);
    MPI_Improbe(0, TAG, WORLD, &found, &message, &status);
    EXPECT(!found);
}

static void nobody(void)
{
    MPI_Status status;
    MPI_Message message;
    MPI_Ssend(out, LARGE, MPI_INT, MPI_PROC_NULL, TAG, WORLD);
    MPI_Recv(in, 5, MPI_INT, MPI_PROC_NULL, TAG, WORLD, &status);
    expect_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Mprobe(MPI_PROC_NULL, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    EXPECT(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(in, 5, MPI_INT, &message, &status);
    expect_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

/* The last send is never waited for, and its receive comes late. */
static void send_into_finalize(void)
{
    if (rank == 0) {
        MPI_Request request;
        fill(LARGE, 4);
        MPI_Isend(out, LARGE, MPI_INT, 1, TAG, WORLD, &request);
        MPI_Request_free(&request);
    } else {
        MPI_Recv(in, LARGE, MPI_INT, 0, TAG, WORLD, MPI_STATUS_IGNORE);
        expect_data(LARGE, 4, 1);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    const int counts[] = {0, 3, LARGE};
    for (int i = 0; i < 3; i++) {
        all_modes(counts[i]);
        exchanges(counts[i]);
        probes(counts[i]);
    }
    nobody();
    MPI_Barrier(WORLD);
    send_into_finalize();
    MPI_Finalize();
    puts("done");
}
