/* The work behind the mdtest rows in docs/accuracy.md.
 * Usage: metadata one_folder|own_folders FILES RANKS_PER_NODE DIR
 * Each rank creates FILES empty files below DIR, which must not exist yet. As with mdtest's -N, it
 * then stats those of the rank one node along, and removes those of the rank three nodes along.
 * Rank 0 prints the three times, each from a barrier to a barrier. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4096 };

static int rank, size, files, own_folders;
static const char *top;

static void need(int ok, const char *what)
{
    if (ok)
        return;
    perror(what);
    MPI_Abort(MPI_COMM_WORLD, 2);
}

static int create(const char *path)
{
    int file = open(path, O_CREAT | O_WRONLY, 0644);
    return file < 0 ? file : close(file);
}

static int look_at(const char *path)
{
    struct stat status;
    return stat(path, &status);
}

static double phase(int (*operation)(const char *), int shift)
{
    int owner = (rank + shift) % size;
    char path[PATH_SIZE];
    MPI_Barrier(MPI_COMM_WORLD);
    double begin = MPI_Wtime();
    for (int i = 0; i < files; i++) {
        snprintf(path, sizeof path, "%s/%d%c%d", top, owner, own_folders ? '/' : '.', i);
        need(operation(path) == 0, path);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - begin;
}

/* Rank 0 applies it to the top folder, or each rank to its own. */
static void on_folder(int (*operation)(const char *), int is_top)
{
    char own[PATH_SIZE];
    snprintf(own, sizeof own, "%s/%d", top, rank);
    if (is_top ? rank == 0 : own_folders)
        need(operation(is_top ? top : own) == 0, is_top ? top : own);
    MPI_Barrier(MPI_COMM_WORLD);
}

static int make_folder(const char *path)
{
    return mkdir(path, 0755);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    own_folders = argc == 5 && strcmp(argv[1], "own_folders") == 0;
    if (argc != 5 || !(own_folders || strcmp(argv[1], "one_folder") == 0) || atoi(argv[2]) < 1 ||
        atoi(argv[3]) < 1) {
        if (rank == 0)
            fputs("usage: metadata one_folder|own_folders FILES RANKS_PER_NODE DIR\n", stderr);
        MPI_Finalize();
        return 2;
    }
    int per_node = atoi(argv[3]) % size;
    files = atoi(argv[2]);
    top = argv[4];

    on_folder(make_folder, 1);
    on_folder(make_folder, 0);
    double creates = phase(create, 0);
    double stats = phase(look_at, per_node);
    double removes = phase(unlink, 3 * per_node);
    on_folder(rmdir, 0);
    on_folder(rmdir, 1);
    if (rank == 0)
        printf("%s ranks=%d create=%.9f stat=%.9f remove=%.9f\n", argv[1], size, creates, stats,
               removes);
    return MPI_Finalize();
}
