/* Each pause is a power of two of milliseconds. A comment gives the sum that a call is due. */
#include "support/expect.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    usleep(1000);
    MPI_Init(&argc, &argv); /* due 1 */
    usleep(2000);
    EXPECT(MPI_Wtime() > 0);
    nanosleep(&(struct timespec){0, 4000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD); /* due 6 */
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(8000);
    int fd = open("file", O_CREAT | O_WRONLY, 0600); /* due 8 */
    EXPECT(close(fd) == 0);
    for (int i = 0; i < 16; i++) {
        usleep(1000);
        MPI_Barrier(MPI_COMM_WORLD); /* due 16 */
    }
    usleep(32000);
    MPI_Finalize(); /* due 32 */
    usleep(64000);
    return 0;
}
