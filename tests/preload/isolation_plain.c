/* Uses nothing that fibers share, but for what it is built with. Prints its real process id. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef GLOBALS
#define GLOBALS 1
#endif

volatile char globals[GLOBALS];

int main(int argc, char **argv)
{
    char *self = calloc(16, 1);
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (readlink("/proc/self", self, 15) > globals[0])
        puts(self);
    if (argc > 1)
        self[16] = *argv[1]; /* past the block */
    free(self);
    MPI_Finalize();
}
