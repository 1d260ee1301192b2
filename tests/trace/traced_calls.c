/* Programs whose traces are hard to replay. Usage: traced_calls MODE
 * They run on Farside, on MPICH, and (the mode "plain") on SMPI. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 16, LENGTH = 1 << 15 };
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size, next, previous;
static double *out, *in;

static void messages(void)
{
    MPI_Request requests[2];
    for (int count = 1; count <= LENGTH; count *= 32) {
        MPI_Irecv(in, count, MPI_DOUBLE, previous, 3, WORLD, &requests[0]);
        MPI_Isend(out, count, MPI_DOUBLE, next, 3, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Irecv(in, LENGTH, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Send(out, LENGTH, MPI_DOUBLE, next, 4, WORLD);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Sendrecv(out, LENGTH, MPI_DOUBLE, next, 0, in, LENGTH, MPI_DOUBLE, previous, 0, WORLD,
                 IGNORE);
}

static void plain(void)
{
    int counts[MOST_RANKS], places[MOST_RANKS], own[MOST_RANKS];
    for (int i = 0; i < size; i++) {
        counts[i] = 100 * (i + 1);
        places[i] = 100 * size * i;
        own[i] = 100 * (rank + 1);
    }
    messages();
    MPI_Bcast(out, 3000, MPI_DOUBLE, 1, WORLD);
    MPI_Reduce(out, in, 500, MPI_DOUBLE, MPI_SUM, 1, WORLD);
    MPI_Allreduce(out, in, 700, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Scan(out, in, 30, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Gather(out, 20, MPI_DOUBLE, in, 20, MPI_DOUBLE, 1, WORLD);
    MPI_Scatter(out, 20, MPI_DOUBLE, in, 20, MPI_DOUBLE, 0, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 40, MPI_DOUBLE, WORLD);
    MPI_Alltoall(out, 50, MPI_DOUBLE, in, 50, MPI_DOUBLE, WORLD);
    MPI_Gatherv(out, counts[rank], MPI_DOUBLE, in, counts, places, MPI_DOUBLE, 1, WORLD);
    MPI_Scatterv(out, counts, places, MPI_DOUBLE, in, counts[rank], MPI_DOUBLE, 1, WORLD);
    MPI_Allgatherv(out, counts[rank], MPI_DOUBLE, in, counts, places, MPI_DOUBLE, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_DOUBLE, in, own, places, MPI_DOUBLE, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Barrier(WORLD);
}

static void polls(void)
{
    MPI_Request requests[2];
    MPI_Status status;
    int flag = 0, other = 0, index, done[2];
    MPI_Irecv(in, LENGTH, MPI_DOUBLE, previous, 0, WORLD, &requests[0]);
    MPI_Isend(out, LENGTH, MPI_DOUBLE, next, 0, WORLD, &requests[1]);
    while (!flag)
        MPI_Test(&requests[0], &flag, IGNORE);
    MPI_Wait(&requests[1], IGNORE);

    MPI_Irecv(in, LENGTH, MPI_DOUBLE, previous, 1, WORLD, &requests[0]);
    MPI_Isend(out, LENGTH, MPI_DOUBLE, next, 1, WORLD, &requests[1]);
    for (flag = 0; !flag;) {
        MPI_Iprobe(MPI_ANY_SOURCE, 99, WORLD, &other, IGNORE);
        MPI_Testany(2, requests, &index, &flag, IGNORE);
    }
    MPI_Waitsome(2, requests, &index, done, MPI_STATUSES_IGNORE);

    MPI_Message message;
    MPI_Isend(out, 9, MPI_DOUBLE, next, 2, WORLD, &requests[1]);
    for (flag = 0; !flag;)
        MPI_Improbe(MPI_ANY_SOURCE, 2, WORLD, &flag, &message, &status);
    MPI_Mrecv(in, 9, MPI_DOUBLE, &message, IGNORE);
    MPI_Wait(&requests[1], IGNORE);
}

static void objects(void)
{
    MPI_Comm half, ring, graph;
    MPI_Datatype vector, record, parts[2];
    MPI_Aint places[2] = {0, 8};
    MPI_Request requests[2];
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Type_vector(50, 2, 7, MPI_DOUBLE, &vector);
    MPI_Type_create_struct(2, (int[]){1, 3}, places, (MPI_Datatype[]){MPI_INT, vector}, &record);
    MPI_Type_get_contents(record, 3, 2, 2, (int[3]){0}, places, parts);
    MPI_Type_free(&vector);
    MPI_Type_commit(&parts[1]);
    MPI_Ibcast(out, 3, parts[1], 0, half, &requests[0]);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Cart_create(WORLD, 1, &size, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoallv(out, (int[]){9, 9}, (int[]){0, 9}, MPI_INT, in, (int[]){9, 9},
                           (int[]){0, 9}, MPI_INT, ring);
    MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, &next, (int[]){5}, MPI_INFO_NULL, 0, &graph);
    MPI_Neighbor_allgather(out, 5, MPI_INT, in, 5, MPI_INT, graph);
    MPI_Send_init(out, 2, parts[1], next, 0, WORLD, &requests[0]);
    MPI_Recv_init(in, 2, parts[1], previous, 0, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Type_free(&parts[1]);
    MPI_Type_free(&record);
    MPI_Comm_free(&half);
}

static void windows(void)
{
    MPI_Win window;
    MPI_Group all, origin, target;
    MPI_Request request;
    MPI_Aint own, theirs;
    double *memory;
    MPI_Alloc_mem(LENGTH, MPI_INFO_NULL, &memory);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, memory, LENGTH);
    MPI_Get_address(memory + 8, &own);
    MPI_Sendrecv(&own, 1, MPI_AINT, previous, 0, &theirs, 1, MPI_AINT, next, 0, WORLD, IGNORE);
    MPI_Win_lock_all(0, window);
    for (int i = 0; i < 4; i++) {
        MPI_Rget(memory + 2000, 9, MPI_DOUBLE, next, theirs + 72 * i, 9, MPI_DOUBLE, window,
                 &request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &previous, &origin);
    MPI_Group_incl(all, 1, &next, &target);
    MPI_Win_post(origin, 0, window);
    MPI_Win_start(target, 0, window);
    MPI_Put(out, 1000, MPI_DOUBLE, next, theirs, 1000, MPI_DOUBLE, window);
    MPI_Win_complete(window);
    for (int flag = 0; !flag;)
        MPI_Win_test(window, &flag);
    MPI_Win_detach(window, memory);
    MPI_Win_free(&window);
    MPI_Free_mem(memory);
}

static int close_file(MPI_Comm comm, int key, void *file, void *state)
{
    (void)comm, (void)key, (void)state;
    return MPI_File_close(file);
}

/* The file is closed inside MPI_Finalize, as HDF5's are. */
static void files(void)
{
    static MPI_File file;
    MPI_Info hints;
    int key;
    MPI_File_open(WORLD, "absent.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "cb_buffer_size", "65536");
    MPI_File_open(WORLD, "input.dat", MPI_MODE_RDWR, hints, &file);
    MPI_File_read_at_all(file, rank * 100000, in, LENGTH, MPI_DOUBLE, IGNORE);
    MPI_File_write_ordered(file, out, 1000, MPI_DOUBLE, IGNORE);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_file, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &file);
    char name[32];
    snprintf(name, sizeof name, "own-%d.dat", rank);
    int descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (write(descriptor, out, LENGTH) != LENGTH || fsync(descriptor) || close(descriptor) ||
        unlink(name))
        MPI_Abort(WORLD, 2);
    usleep(100);
}

static void deadlock(void)
{
    MPI_Barrier(WORLD);
    MPI_Recv(in, 1, MPI_INT, next, 77, WORLD, IGNORE);
}

static void crash(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        abort();
    MPI_Recv(in, 1, MPI_INT, 1, 77, WORLD, IGNORE);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"plain", plain},     {"polls", polls}, {"objects", objects},
                 {"windows", windows}, {"files", files}, {"deadlock", deadlock},
                 {"crash", crash}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    out = calloc(LENGTH, sizeof *out);
    in = calloc(LENGTH, sizeof *in);
    for (int i = 1; i < argc; i++)
        for (size_t mode = 0; mode < sizeof modes / sizeof *modes; mode++)
            if (strcmp(argv[i], modes[mode].name) == 0)
                modes[mode].run();
    return MPI_Finalize();
}
