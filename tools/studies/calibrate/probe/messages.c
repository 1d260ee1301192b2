/* Messages between two ranks or neighbours, and the barrier. */
#include "probe.h"

static int pingpong(const struct trial *trial)
{
    int other = job.rank == 0 ? trial->peer : 0;
    for (int turn = 0; turn < 2 && (job.rank == 0 || job.rank == trial->peer); turn++)
        if ((job.rank == 0) == (turn == 0))
            MPI_Send(data.outgoing, trial->bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data.incoming, trial->bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    return 2;
}

static int pingping(const struct trial *trial)
{
    int other = job.rank == 0 ? trial->peer : 0;
    if (job.rank == 0 || job.rank == trial->peer) {
        MPI_Isend(data.outgoing, trial->bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD, data.requests);
        MPI_Recv(data.incoming, trial->bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        MPI_Wait(data.requests, MPI_STATUS_IGNORE);
    }
    return 1;
}

static int stream(const struct trial *trial)
{
    if (job.rank == 0) {
        for (int i = 0; i < trial->count; i++)
            MPI_Isend(data.outgoing, trial->bytes, MPI_BYTE, trial->peer, 0, MPI_COMM_WORLD,
                      &data.requests[i]);
        MPI_Waitall(trial->count, data.requests, MPI_STATUSES_IGNORE);
        MPI_Recv(NULL, 0, MPI_BYTE, trial->peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (job.rank == trial->peer) {
        for (int i = 0; i < trial->count; i++)
            MPI_Irecv(data.incoming + (size_t)i * trial->bytes, trial->bytes, MPI_BYTE, 0, 0,
                      MPI_COMM_WORLD, &data.requests[i]);
        MPI_Waitall(trial->count, data.requests, MPI_STATUSES_IGNORE);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
    }
    return trial->count;
}

static int ring(const struct trial *trial)
{
    int neighbours[2] = {(job.rank + 1) % job.size, (job.rank + job.size - 1) % job.size};
    for (int side = 0; side < 2; side++)
        MPI_Irecv(data.incoming + (size_t)side * trial->bytes, trial->bytes, MPI_BYTE,
                  neighbours[1 - side], side, MPI_COMM_WORLD, &data.requests[side]);
    for (int side = 0; side < 2; side++)
        MPI_Isend(data.outgoing, trial->bytes, MPI_BYTE, neighbours[side], side, MPI_COMM_WORLD,
                  &data.requests[2 + side]);
    MPI_Waitall(4, data.requests, MPI_STATUSES_IGNORE);
    return 2;
}

static int barrier(const struct trial *trial)
{
    (void)trial;
    MPI_Barrier(MPI_COMM_WORLD);
    return 1;
}

static double time_messages(const struct trial *trial, const struct test *test)
{
    data_make(trial, (size_t)trial->bytes, trial_span(trial), (size_t)trial->count);
    return time_steps(trial, test->step, 0);
}

static int are_messages_in_range(const struct trial *trial, const struct test *test)
{
    (void)test;
    return trial->peer > 0 && trial->peer < job.size && trial->writers < 2;
}

static const struct test message_tests[] = {
    {.name = "pingpong", .step = pingpong}, {.name = "pingping", .step = pingping},
    {.name = "stream", .step = stream},     {.name = "ring", .step = ring},
    {.name = "barrier", .step = barrier},   {.name = NULL}};

const struct family message_family = {message_tests, are_messages_in_range, time_messages};
