/* Prints the error class of each mistake, for comparison with MPICH. One rank. An argument adds
 * checks that only Farside passes. */
#include "support/expect.h"

#define WORLD MPI_COMM_WORLD
#define SHOW(call) printf("%s: %d\n", #call, error_class_of(call))

static int data[100];
static MPI_Status status;

static void bad_arguments(void)
{
    MPI_Request null = MPI_REQUEST_NULL, request;
    MPI_Message message = MPI_MESSAGE_NULL;
    int flag;
    SHOW(MPI_Send(data, 1, MPI_INT, 1, 0, WORLD));
    SHOW(MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD));
    SHOW(MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD));
    SHOW(MPI_Send(data, 1, MPI_INT, 0, 1 << 30, WORLD));
    SHOW(MPI_Send(data, -1, MPI_INT, 0, 0, WORLD));
    SHOW(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD));
    SHOW(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    SHOW(MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    SHOW(MPI_Isend(data, 1, MPI_INT, 0, 0, WORLD, NULL));
    SHOW(MPI_Recv(data, 1, MPI_INT, -7, 0, WORLD, &status));
    SHOW(MPI_Recv(data, 1, MPI_INT, 0, -7, WORLD, &status));
    SHOW(MPI_Iprobe(1, 0, WORLD, &flag, &status));
    SHOW(MPI_Mrecv(data, 1, MPI_INT, &message, &status));
    SHOW(MPI_Waitall(-1, &null, &status));
    SHOW(MPI_Waitall(1, NULL, &status));
    SHOW(MPI_Wait(&(MPI_Request){WORLD}, &status));
    SHOW(MPI_Start(&null));
    SHOW(MPI_Cancel(&null));
    SHOW(MPI_Request_free(&null));
    MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);
    SHOW(MPI_Start(&request));
    SHOW(MPI_Grequest_complete(request));
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Recv_init(data, 1, MPI_INT, 0, 0, WORLD, &request);
    SHOW(MPI_Cancel(&request));
    MPI_Start(&request);
    SHOW(MPI_Start(&request));
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Request_free(&request);
}

static void buffers(void)
{
    static char buffer[200];
    void *address;
    int size;
    SHOW(MPI_Bsend(data, 1, MPI_INT, 0, 0, WORLD));
    SHOW(MPI_Buffer_attach(buffer, -1));
    SHOW(MPI_Buffer_attach(buffer, 8));
    SHOW(MPI_Buffer_attach(buffer, sizeof buffer));
    SHOW(MPI_Buffer_attach(buffer, sizeof buffer));
    SHOW(MPI_Bsend(data, 100, MPI_INT, 0, 0, WORLD));
    SHOW(MPI_Buffer_detach(&address, &size));
}

static void truncation(void)
{
    int in[3] = {0, 0, -1};
    MPI_Request requests[3];
    MPI_Status statuses[3];
    SHOW(MPI_Sendrecv(data, 3, MPI_INT, 0, 0, in, 2, MPI_INT, 0, 0, WORLD, &status));
    EXPECT(in[2] == -1);
    MPI_Irecv(in, 1, MPI_INT, 0, 1, WORLD, &requests[0]);
    MPI_Irecv(in + 1, 1, MPI_INT, 0, 2, WORLD, &requests[1]);
    MPI_Send(data, 1, MPI_INT, 0, 1, WORLD);
    MPI_Send(data, 2, MPI_INT, 0, 2, WORLD);
    SHOW(MPI_Waitall(2, requests, statuses));
    SHOW(statuses[0].MPI_ERROR);
    SHOW(statuses[1].MPI_ERROR);
    EXPECT(in[2] == -1);
}

/* MPICH notices this only on some of its paths. */
static void part_of_an_element(void)
{
    MPI_Datatype spaced;
    MPI_Type_vector(2, 1, 2, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    EXPECT_CLASS(MPI_Sendrecv(data, 1, MPI_INT, 0, 0, data + 9, 1, spaced, 0, 0, WORLD, &status),
                 MPI_SUCCESS);
    EXPECT_CLASS(MPI_Sendrecv(data, 3, MPI_CHAR, 0, 0, data + 9, 1, spaced, 0, 0, WORLD, &status),
                 MPI_ERR_TYPE);
    MPI_Type_free(&spaced);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    bad_arguments();
    buffers();
    truncation();
    if (argc > 1)
        part_of_an_element();
    MPI_Finalize();
}
