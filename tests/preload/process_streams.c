/* Standard input and output, in the way that the argument names. */
#include "support/expect.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static int rank;

static void print_in_pieces(void)
{
    printf("%d begins", rank);
    fprintf(stderr, "%d complains", rank);
    MPI_Barrier(MPI_COMM_WORLD);
    printf(", flushes");
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(write(STDOUT_FILENO, ", writes", 8) == 8);
    MPI_Barrier(MPI_COMM_WORLD);
    puts(" and ends");
    fprintf(stderr, " aloud\n");
    printf("%d has no line end", rank);
}

static void redirect(void)
{
    int saved = -1;
    if (rank == 1)
        EXPECT(freopen("reopened", "w", stdout) == stdout);
    if (rank == 2) {
        saved = dup(STDOUT_FILENO);
        int file = open("duplicated", O_WRONLY | O_CREAT, 0600);
        EXPECT(dup2(file, STDOUT_FILENO) == STDOUT_FILENO);
        close(file);
    }
    if (rank == 3)
        fclose(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 3)
        printf("from %d\n", rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2) {
        fflush(stdout);
        dup2(saved, STDOUT_FILENO);
        puts("2 is back");
    }
}

static void read_lines(void)
{
    if (rank == 2)
        EXPECT(freopen("own-input", "r", stdin));
    for (int turn = 0; turn < 3; turn++) {
        char line[32];
        bool got = fgets(line, sizeof line, stdin);
        MPI_Barrier(MPI_COMM_WORLD);
        EXPECT(got == !feof(stdin));
        if (got)
            printf("%d read %s", rank, line);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "pieces") == 0)
        print_in_pieces();
    else if (strcmp(argv[1], "redirect") == 0)
        redirect();
    else if (strcmp(argv[1], "input") == 0)
        read_lines();
    else
        for (int i = 1; i < argc && rank == 0; i++)
            printf("[%s]", argv[i]);
    return MPI_Finalize();
}
