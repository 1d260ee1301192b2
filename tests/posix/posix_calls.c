/* POSIX and stdio calls mean on Farside what they mean on the host. With an argument, each rank
 * first opens that many other files, which pushes the rest into the pool of descriptors. */
#define _GNU_SOURCE
#include "support/expect.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static int rank, size;

static const char *own(char path[64], const char *stem)
{
    snprintf(path, 64, "%s-%d", stem, rank);
    return path;
}

static int holds(const char *path, const char *text)
{
    char bytes[64] = {0};
    int fd = open(path, O_RDONLY);
    return read(fd, bytes, sizeof bytes - 1) >= 0 && close(fd) == 0 && strcmp(bytes, text) == 0;
}

static void check_descriptors(void)
{
    char path[64], bytes[8] = {0};
    int fd = open(own(path, "plain"), O_CREAT | O_RDWR | O_EXCL, 0600);
    EXPECT(open(path, O_CREAT | O_RDWR | O_EXCL, 0600) == -1 && errno == EEXIST);
    EXPECT(write(fd, "abc", 3) == 3);
    EXPECT(writev(fd, (struct iovec[]){{"de", 2}, {"f", 1}}, 2) == 3);
    EXPECT(pwrite(fd, "X", 1, 1) == 1 && lseek(fd, 0, SEEK_CUR) == 6);
    EXPECT(pwrite(fd, "X", 1, -1) == -1 && errno == EINVAL);
    int copy = dup(fd);
    EXPECT(close(fd) == 0 && write(copy, "g", 1) == 1 && fsync(copy) == 0);
    EXPECT(pread(copy, bytes, 7, 4) == 3 && strcmp(bytes, "efg") == 0);
    struct stat status;
    EXPECT(ftruncate(copy, 5) == 0 && fstat(copy, &status) == 0 && status.st_size == 5);
    EXPECT(close(copy) == 0 && holds(path, "aXcde"));

    fd = open(path, O_WRONLY | O_APPEND);
    EXPECT(read(fd, bytes, 1) == -1 && errno == EBADF);
    EXPECT(write(fd, "!", 1) == 1 && close(fd) == 0 && holds(path, "aXcde!"));
    EXPECT(truncate(path, 2) == 0 && holds(path, "aX"));
}

static void check_names(void)
{
    char folder[64], path[64], moved[80], byte;
    struct stat status;
    EXPECT(stat("absent", &status) == -1 && errno == ENOENT);
    EXPECT(mkdir(own(folder, "folder"), 0700) == 0);
    snprintf(moved, sizeof moved, "%s/moved", folder);
    int fd = open(own(path, "named"), O_CREAT | O_RDWR, 0600);
    EXPECT(rename(path, moved) == 0 && access(path, F_OK) == -1);
    EXPECT(write(fd, "kept", 4) == 4 && holds(moved, "kept"));
    EXPECT(unlink(moved) == 0 && remove(folder) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(pread(fd, &byte, 1, 3) == 1 && byte == 't' && close(fd) == 0);
}

static void check_streams(void)
{
    char path[64], other[64];
    int number;
    EXPECT(!fopen("absent", "r") && errno == ENOENT);
    FILE *stream = fopen(own(path, "stream"), "w+");
    for (int i = 0; i < 3000; i++)
        EXPECT(fprintf(stream, "%5d\n", i + rank) == 6);
    EXPECT(ftell(stream) == 18000 && fseek(stream, 6 * 2000L, SEEK_SET) == 0);
    EXPECT(fscanf(stream, "%d", &number) == 1 && number == 2000 + rank);
    EXPECT(fsync(fileno(stream)) == 0);

    EXPECT(freopen(own(other, "other"), "w", stream) == stream && fputs("one", stream) >= 0);
    EXPECT(holds(other, "") && fflush(NULL) == 0 && holds(other, "one"));
    EXPECT(fclose(stream) == 0);
    stream = fopen(other, "a");
    EXPECT(ftell(stream) == 3 && fwprintf(stream, L" two") == 4 && fclose(stream) == 0);
    stream = fdopen(open(other, O_RDONLY), "r");
    EXPECT(fgetc(stream) == 'o' && fputc('x', stream) == EOF && fclose(stream) == 0);
    EXPECT(holds(other, "one two"));

    jmp_buf back;
    if (!setjmp(back))
        longjmp(back, 1);
    fputs("flushed at exit", fopen(own(path, "unclosed"), "w"));
}

static void add_one(int fd)
{
    int count = 0;
    EXPECT(pread(fd, &count, sizeof count, 0) >= 0);
    count++;
    EXPECT(pwrite(fd, &count, sizeof count, 0) == sizeof count);
}

static void check_locks(void)
{
    int fd = open("counter", O_CREAT | O_RDWR, 0600), count;
    EXPECT(fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0);
    add_one(fd);
    EXPECT(fcntl(fd, F_SETLK, &(struct flock){.l_type = F_UNLCK}) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(flock(fd, LOCK_EX) == 0);
    add_one(fd);
    EXPECT(flock(fd, LOCK_UN) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(read(fd, &count, sizeof count) == sizeof count && count == 2 * size && close(fd) == 0);
}

static void fill_name(char path[64], int i)
{
    snprintf(path, 64, "many-%d-%d", rank, i);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int count = argc > 1 ? atoi(argv[1]) : 0;
    FILE **many = calloc((size_t)count + 1, sizeof *many);
    char path[64];
    for (int i = 0; i < count; i++) {
        fill_name(path, i);
        EXPECT((many[i] = fopen(path, "w")) && fputs("first ", many[i]) >= 0);
        EXPECT(fflush(many[i]) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    check_descriptors();
    check_names();
    check_streams();
    check_locks();
    for (int i = 0; i < count; i++) {
        fill_name(path, i);
        EXPECT(fputs("second", many[i]) >= 0 && fclose(many[i]) == 0);
        EXPECT(holds(path, "first second") && unlink(path) == 0);
    }
    free(many);
    return MPI_Finalize();
}
