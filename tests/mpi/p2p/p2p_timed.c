/* p2p_timed SEND RECEIVE BYTES COUNT SENDER_DELAY RECEIVER_DELAY
 *
 * Rank 0 sends COUNT messages to rank 1, each rank after its delay in microseconds, and each prints
 * when it was done. "early" posts the receive before the delay, and "poll" tests for it in a loop.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char data[1 << 22];

static void pause_for(const char *microseconds)
{
    if (atoi(microseconds) > 0)
        usleep(atoi(microseconds));
}

static void send_one(const char *way, int bytes)
{
    if (strcmp(way, "ssend") == 0) {
        MPI_Ssend(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else if (strcmp(way, "bsend") == 0) {
        MPI_Buffer_attach(data + sizeof data / 2, sizeof data / 2);
        MPI_Bsend(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else if (strcmp(way, "strided") == 0) {
        MPI_Datatype spaced;
        MPI_Type_vector(bytes / 8, 8, 16, MPI_CHAR, &spaced);
        MPI_Type_commit(&spaced);
        MPI_Send(data, 1, spaced, 1, 0, MPI_COMM_WORLD);
        MPI_Type_free(&spaced);
    } else {
        MPI_Send(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    }
}

static void receive_one(const char *way, int bytes, const char *delay)
{
    MPI_Request request;
    int early = strcmp(way, "early") == 0;
    pause_for(early ? "0" : delay);
    MPI_Irecv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    pause_for(early ? delay : "0");
    for (int done = strcmp(way, "poll") != 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive_all(int bytes, int count)
{
    MPI_Request requests[count];
    MPI_Status statuses[count];
    for (int i = 0; i < count; i++)
        MPI_Irecv(data + i * bytes, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(count, requests, statuses);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int bytes = atoi(argv[3]), count = atoi(argv[4]);
    if (rank == 0) {
        pause_for(argv[5]);
        for (int i = 0; i < count; i++)
            send_one(argv[1], bytes);
    } else if (strcmp(argv[2], "all") == 0) {
        receive_all(bytes, count);
    } else {
        for (int i = 0; i < count; i++)
            receive_one(argv[2], bytes, i == 0 ? argv[6] : "0");
    }
    printf("%d %.6f\n", rank, MPI_Wtime() * 1e6);
    MPI_Finalize();
}
