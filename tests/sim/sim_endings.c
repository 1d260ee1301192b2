/* The ways in which a run can end, and one whose time splits in a known way. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int rank, size, word;

static void receive_in_a_ring(void)
{
    MPI_Recv(&word, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* RING */
}

static void skip_a_barrier(void)
{
    if (rank != 2)
        MPI_Barrier(MPI_COMM_WORLD);
}

static void poll_for_ever(void)
{
    while (!word)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &word, MPI_STATUS_IGNORE);
}

static void abort_with_5(void)
{
    printf("said before\n");
    if (rank == 1)
        MPI_Abort(MPI_COMM_WORLD, 5);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void exit_with_3(void)
{
    if (rank == 1)
        exit(3);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void open_a_port(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Open_port(MPI_INFO_NULL, port);
}

static void interrupt_self(void)
{
    for (int i = 0;; i++) {
        for (int twice = 0; twice < 2 && rank == 0 && i == 10; twice++)
            syscall(SYS_kill, syscall(SYS_getpid), SIGINT);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void arrive_late(void)
{
    sleep(rank == 0 ? 4 : 1);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"ring", receive_in_a_ring},   {"skip", skip_a_barrier}, {"poll", poll_for_ever},
                 {"abort", abort_with_5},       {"exit", exit_with_3},    {"port", open_a_port},
                 {"interrupt", interrupt_self}, {"late", arrive_late}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    return strcmp(argv[1], "unfinished") == 0 ? 0 : MPI_Finalize();
}
