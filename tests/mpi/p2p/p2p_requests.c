/* The wait and test calls, and cancelled, persistent and generalised requests, on one rank.
 * With an argument it also cancels sends, which MPICH over UCX cannot do. */
#include "support/expect.h"

#define SELF MPI_COMM_SELF

static int was_cancelled(const MPI_Status *status)
{
    int flag;
    MPI_Test_cancelled(status, &flag);
    return flag;
}

static void null_requests(void)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2] = {{.MPI_TAG = 1}, {.MPI_TAG = 1}};
    int flag, index, count, indices[2];
    MPI_Testany(2, requests, &index, &flag, statuses);
    EXPECT(flag && index == MPI_UNDEFINED && statuses[0].MPI_TAG == MPI_ANY_TAG);
    MPI_Waitsome(2, requests, &count, indices, statuses);
    EXPECT(count == MPI_UNDEFINED);
    MPI_Waitall(2, requests, statuses);
    MPI_Get_count(&statuses[1], MPI_INT, &count);
    EXPECT(statuses[1].MPI_SOURCE == MPI_ANY_SOURCE && count == 0 && !was_cancelled(&statuses[1]));
}

static void some_and_any(void)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int values[4], flag, index, count, indices[4];
    for (int i = 0; i < 4; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, i, SELF, &requests[i]);
    MPI_Testany(4, requests, &index, &flag, statuses);
    EXPECT(!flag && index == MPI_UNDEFINED);
    MPI_Testsome(4, requests, &count, indices, statuses);
    EXPECT(count == 0);

    MPI_Send(&(int){20}, 1, MPI_INT, 0, 2, SELF);
    MPI_Waitany(4, requests, &index, statuses);
    EXPECT(index == 2 && values[2] == 20 && requests[2] == MPI_REQUEST_NULL);

    MPI_Send(&(int){10}, 1, MPI_INT, 0, 1, SELF);
    MPI_Send(&(int){30}, 1, MPI_INT, 0, 3, SELF);
    for (flag = 0; !flag;)
        MPI_Request_get_status(requests[3], &flag, statuses);
    EXPECT(statuses[0].MPI_TAG == 3);
    MPI_Testall(4, requests, &flag, statuses);
    EXPECT(!flag && requests[3] != MPI_REQUEST_NULL);
    MPI_Waitsome(4, requests, &count, indices, statuses);
    EXPECT(count == 2 && indices[0] == 1 && indices[1] == 3 && statuses[1].MPI_TAG == 3);

    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], statuses);
    EXPECT(was_cancelled(statuses));
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Status status;
    int out, in;
    MPI_Recv_init(&in, 1, MPI_INT, MPI_ANY_SOURCE, 5, SELF, &requests[0]);
    MPI_Ssend_init(&out, 1, MPI_INT, 0, 5, SELF, &requests[1]);
    MPI_Wait(&requests[0], &status);
    EXPECT(status.MPI_TAG == MPI_ANY_TAG && requests[0] != MPI_REQUEST_NULL);
    MPI_Start(&requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &status);
    EXPECT(was_cancelled(&status));
    for (out = 0; out < 3; out++) {
        MPI_Status statuses[2];
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        EXPECT(in == out && statuses[0].MPI_TAG == 5 && !was_cancelled(statuses));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

struct calls {
    int queries, frees, cancels;
};

static int query(void *state, MPI_Status *status)
{
    struct calls *calls = state;
    calls->queries++;
    status->MPI_TAG = 42;
    MPI_Status_set_elements(status, MPI_INT, 6);
    return MPI_Status_set_cancelled(status, calls->cancels > 0);
}

static int release(void *state)
{
    ((struct calls *)state)->frees++;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    ((struct calls *)state)->cancels += !complete;
    return MPI_SUCCESS;
}

static void generalised(void)
{
    struct calls calls = {0};
    MPI_Request request;
    MPI_Status status, converted;
    MPI_Fint fortran[MPI_F_STATUS_SIZE];
    int flag, count;
    MPI_Grequest_start(query, release, cancel, &calls, &request);
    MPI_Test(&request, &flag, &status);
    MPI_Cancel(&request);
    EXPECT(!flag && calls.queries == 0 && calls.cancels == 1);
    MPI_Grequest_complete(request);
    MPI_Request_get_status(request, &flag, &status);
    EXPECT(flag && calls.queries == 1 && calls.frees == 0);
    MPI_Wait(&request, &status);
    EXPECT(calls.queries == 2 && calls.frees == 1 && request == MPI_REQUEST_NULL);
    MPI_Status_c2f(&status, fortran);
    EXPECT(fortran[MPI_F_TAG] == 42);
    MPI_Status_f2c(fortran, &converted);
    MPI_Get_count(&converted, MPI_INT, &count);
    EXPECT(count == 6 && was_cancelled(&converted));

    MPI_Grequest_start(query, release, cancel, &calls, &request);
    MPI_Request copy = request;
    MPI_Request_free(&request);
    MPI_Grequest_complete(copy);
    EXPECT(calls.queries == 2 && calls.frees == 2);
}

/* A send is withdrawn in flight, or from the receiver's backlog, but not once it is received. */
static void cancel_send(int bytes)
{
    static char out[1 << 20], in[1 << 20];
    for (int stage = 0; stage < 3; stage++) {
        MPI_Request request;
        MPI_Status status;
        MPI_Isend(out, bytes, MPI_CHAR, 0, 1, SELF, &request);
        if (stage == 1)
            MPI_Probe(0, 1, SELF, &status);
        if (stage == 2)
            MPI_Recv(in, bytes, MPI_CHAR, 0, 1, SELF, &status);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        EXPECT(was_cancelled(&status) == (stage < 2));
        MPI_Sendrecv(out, 0, MPI_CHAR, 0, 2, in, 0, MPI_CHAR, 0, MPI_ANY_TAG, SELF, &status);
        EXPECT(status.MPI_TAG == 2);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    null_requests();
    some_and_any();
    persistent();
    generalised();
    if (argc > 1) {
        cancel_send(8);
        cancel_send(1 << 20);
    }
    MPI_Finalize();
    puts("done");
}
