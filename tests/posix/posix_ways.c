/* posix_ways WAY: each rank writes 4 MiB to a file of its own and syncs it, or with "read-" before
 * the way, reads the file "input". Like many programs, it ignores what its writes return. Rank 0
 * prints the seconds that it took. Other ways check themselves. */
#define _GNU_SOURCE
#include "support/expect.h"

#include <aio.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

enum { BYTES = 4 << 20, PAGE = 4096, PARTS = 4, PART = BYTES / PARTS };

/* libaio's, which is not needed to build this: under Farside they are replaced. */
__attribute__((weak)) int io_submit(aio_context_t, long, struct iocb **);
__attribute__((weak)) int io_getevents(aio_context_t, long, long, struct io_event *, void *);

static char data[BYTES], name[64];
static int rank;

static int create(void)
{
    return open(name, O_CREAT | O_RDWR | O_TRUNC, 0644);
}

static int input(void)
{
    return open("input", O_RDONLY);
}

static void write_and_sync(int fd)
{
    (void)!write(fd, data, BYTES);
    fsync(fd);
}

static void by_write(void)
{
    write_and_sync(create());
}

static void by_mpi(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write(file, data, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_close(&file);
}

static void by_mkstemp(void)
{
    write_and_sync(mkstemp(strcat(name, "XXXXXX")));
}

static void by_tmpfile(void)
{
    write_and_sync(fileno(tmpfile()));
}

static void by_nameless(void)
{
    int fd = open(".", O_TMPFILE | O_RDWR, 0600);
    write_and_sync(fd < 0 && errno == EOPNOTSUPP ? create() : fd);
}

static void by_sync(void)
{
    int fd = create();
    (void)!write(fd, data, BYTES);
    close(fd);
    sync();
}

static char *map_new(void)
{
    int fd = create();
    (void)!ftruncate(fd, BYTES);
    char *map = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return map;
}

static void by_mmap(void)
{
    char *map = map_new();
    memcpy(map, data, BYTES);
    msync(map, BYTES, MS_SYNC);
    munmap(map, BYTES);
}

/* Half the file twice, with a sync between, once by the kernel and after a move. */
static void by_mmap_twice(void)
{
    char *map = map_new();
    int zeros = open("/dev/zero", O_RDONLY);
    for (int page = BYTES / PAGE - 2; page >= 0; page -= 2)
        map[page * PAGE] = 1;
    msync(map, BYTES, MS_SYNC);
    map = mremap(map, BYTES, BYTES / 2, MREMAP_MAYMOVE);
    EXPECT(mprotect(map, BYTES / 2, PROT_WRITE) == 0);
    EXPECT(read(zeros, map, BYTES / 2) == BYTES / 2);
    msync(map, BYTES / 2, MS_SYNC);
}

static void start_parts(struct aiocb *blocks, int fd, int (*start)(struct aiocb *))
{
    for (int i = 0; i < PARTS; i++) {
        blocks[i] = (struct aiocb){.aio_fildes = fd,
                                   .aio_buf = data + i * PART,
                                   .aio_nbytes = PART,
                                   .aio_offset = i * PART};
        EXPECT(start(&blocks[i]) == 0);
    }
}

static void by_aio(void)
{
    struct aiocb blocks[PARTS], synced = {.aio_fildes = create()};
    start_parts(blocks, synced.aio_fildes, aio_write);
    EXPECT(aio_fsync(O_SYNC, &synced) == 0);
    while (aio_error(&synced) == EINPROGRESS)
        continue;
    for (int i = 0; i < PARTS; i++)
        EXPECT(aio_error(&blocks[i]) == 0 && aio_return(&blocks[i]) == PART);
}

static void by_libaio(void)
{
    aio_context_t context = 0;
    struct iocb blocks[PARTS], *list[PARTS];
    struct io_event events[PARTS];
    int fd = create();
    EXPECT(syscall(SYS_io_setup, PARTS, &context) == 0);
    for (int i = 0; i < PARTS; i++)
        *(list[i] = &blocks[i]) = (struct iocb){.aio_lio_opcode = IOCB_CMD_PWRITE,
                                                .aio_fildes = fd,
                                                .aio_buf = (uintptr_t)data,
                                                .aio_nbytes = PART,
                                                .aio_offset = i * PART};
    EXPECT(io_submit(context, PARTS, list) == PARTS);
    EXPECT(io_getevents(context, PARTS, PARTS, events, NULL) == PARTS && events[0].res == PART);
    fsync(fd);
}

static void by_stdout(void)
{
    int saved = dup(STDOUT_FILENO), fd = create();
    EXPECT(freopen(name, "w", stdout));
    fwrite(data, 1, BYTES, stdout);
    fflush(stdout);
    fsync(fd);
    dup2(saved, STDOUT_FILENO);
}

static void by_charset(void)
{
    FILE *file = fopen(name, "w,ccs=UCS-4");
    for (int i = 0; i < BYTES / 4; i++)
        fputwc(L'x', file);
    fflush(file);
    fsync(fileno(file));
}

static void read_by_read(void)
{
    EXPECT(read(input(), data, BYTES) == BYTES);
}

static void read_by_mmap(void)
{
    memcpy(data, mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE, input(), 0), BYTES);
    EXPECT(data[BYTES - 1] == 'x');
}

/* What the rank's own kernel call reads from a mapping: a sixteenth of the file. */
static void read_part_by_mmap(void)
{
    char *map = mmap(NULL, BYTES, PROT_READ, MAP_SHARED, input(), 0);
    EXPECT(write(memfd_create("sink", 0), map + PART, BYTES / 16) == BYTES / 16);
}

static char *map_input(void)
{
    return mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE, input(), 0);
}

static void read_backwards(void)
{
    const volatile char *map = map_input();
    for (int at = BYTES - 1; at > 0; at -= PAGE)
        EXPECT(map[at] == 'x');
}

static void read_side_by_side(void)
{
    const volatile char *map = map_input();
    for (int at = 0; at < PART; at += PAGE)
        for (int part = 0; part < PARTS; part++)
            EXPECT(map[part * PART + at] == 'x');
}

static void read_in_handler(int number)
{
    (void)number;
    read_backwards();
}

/* Three times: under a handler's mask, the process's and the thread's. */
static void read_with_signals_blocked(void)
{
    struct sigaction action = {.sa_handler = read_in_handler};
    sigfillset(&action.sa_mask);
    EXPECT(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    EXPECT(sigprocmask(SIG_BLOCK, &action.sa_mask, NULL) == 0);
    read_backwards();
    EXPECT(pthread_sigmask(SIG_SETMASK, &action.sa_mask, NULL) == 0);
    read_backwards();
}

static void read_by_sockets(void)
{
    char *map = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, input(), 0);
    int pair[2];
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    for (char *at = map; at < map + BYTES / 2; at += 2 * PAGE) {
        struct msghdr message = {.msg_iov = &(struct iovec){at + PAGE, PAGE}, .msg_iovlen = 1};
        EXPECT(send(pair[0], at, PAGE, 0) == PAGE && sendmsg(pair[0], &message, 0) == PAGE);
        message.msg_iov->iov_base = at + BYTES / 2 + PAGE;
        EXPECT(recv(pair[1], at + BYTES / 2, PAGE, 0) == PAGE);
        EXPECT(recvmsg(pair[1], &message, 0) == PAGE);
    }
}

/* Every other page, and the mapping stays until all ranks have done so. */
static void read_scattered(void)
{
    const volatile char *map = map_input();
    for (int at = 0; at < BYTES; at += 2 * PAGE)
        EXPECT(map[at] == 'x');
    MPI_Barrier(MPI_COMM_WORLD);
}

static void read_by_sendfile(void)
{
    EXPECT(sendfile(memfd_create("sink", 0), input(), NULL, BYTES) == BYTES);
}

static void read_by_stdin(void)
{
    EXPECT(freopen("input", "r", stdin) && fread(data, 1, BYTES, stdin) == BYTES);
}

/* The sleep is shorter than the reading, and hides behind it. */
static void read_by_aio(void)
{
    struct aiocb blocks[PARTS];
    const struct aiocb *last = &blocks[PARTS - 1];
    start_parts(blocks, input(), aio_read);
    EXPECT(aio_suspend(&last, 1, &(struct timespec){0, 1000}) == -1 && errno == EAGAIN);
    usleep(200000);
    EXPECT(aio_suspend(&last, 1, NULL) == 0 && data[BYTES - 1] == 'x');
}

static void copy(void)
{
    int fd = create();
    EXPECT(copy_file_range(input(), NULL, fd, NULL, BYTES, 0) == BYTES);
    fsync(fd);
}

static void list_by_readdir(void)
{
    DIR *folder = opendir("folder");
    while (readdir(folder))
        continue;
    closedir(folder);
}

static void list_by_getdents(void)
{
    static struct dirent64 records[256];
    int fd = open("folder", O_DIRECTORY);
    while (getdents64(fd, records, sizeof records) > 0)
        continue;
    close(fd);
}

static void list_a_little(void)
{
    DIR *folder = opendir("folder");
    EXPECT(readdir(folder) && readdir(folder) && readdir(folder));
    closedir(folder);
}

static void ask_repeatedly(void)
{
    struct stat status;
    for (int i = 0; i < 5; i++)
        EXPECT(stat("input", &status) == 0 && access("input", R_OK) == 0 &&
               access("absent", F_OK) != 0);
    for (int i = 0; i < 3; i++)
        EXPECT(chmod("input", 0600) == 0);
    EXPECT(stat("input", &status) == 0);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void list_by_scandir(void)
{
    struct dirent **entries;
    int count = scandir("folder", &entries, is_visible, alphasort);
    EXPECT(count == 1000);
    for (int i = 0; i < count; i++)
        EXPECT(strtol(entries[i]->d_name, NULL, 10) == i);
}

static void list_by_glob(void)
{
    glob_t found;
    EXPECT(glob("folder/*", 0, NULL, &found) == 0 && found.gl_pathc > 2);
}

static int go_on(const char *path, const struct stat *status, int kind)
{
    (void)path, (void)status, (void)kind;
    return 0;
}

static void list_by_ftw(void)
{
    EXPECT(ftw("folder", go_on, 4) == 0);
}

static int look_again(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return access(path, F_OK);
}

static void list_by_nftw(void)
{
    EXPECT(nftw("folder", look_again, 4, FTW_PHYS) == 0);
}

static void count_under_lockf(void)
{
    int fd = open("count", O_CREAT | O_RDWR, 0644), count = 0, ranks;
    for (int i = 0; i < 20; i++) {
        EXPECT(lockf(fd, F_LOCK, 0) == 0);
        count = pread(fd, &count, sizeof count, 0) > 0 ? count + 1 : 1;
        EXPECT(pwrite(fd, &count, sizeof count, 0) > 0 && lockf(fd, F_ULOCK, 0) == 0);
    }
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(pread(fd, &count, sizeof count, 0) > 0 && count == 20 * ranks);
    EXPECT(rank > 0 || lockf(fd, F_TLOCK, 0) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(rank == 0 || (lockf(fd, F_TEST, 0) == -1 && lockf(fd, F_TLOCK, 0) == -1));
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Each rank holds the lock for a second. */
static void queue_for_flock(void)
{
    int fd = input();
    EXPECT(flock(fd, LOCK_EX) == 0);
    sleep(1);
    EXPECT((rank % 2 ? flock(fd, LOCK_UN) : close(fd)) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Each rank holds the lock for a second, and keeps the file open until all have had it. */
static void queue_for_lock(int (*lock)(int fd, bool take))
{
    int fd = open("count", O_CREAT | O_RDWR, 0644), count = 0, ranks;
    EXPECT(lock(fd, true) == 0);
    count = pread(fd, &count, sizeof count, 0) > 0 ? count + 1 : 1;
    sleep(1);
    EXPECT(pwrite(fd, &count, sizeof count, 0) > 0 && lock(fd, false) == 0);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(pread(fd, &count, sizeof count, 0) > 0 && count == ranks);
}

static int set_lockf(int fd, bool take)
{
    return lockf(fd, take ? F_LOCK : F_ULOCK, 0);
}

static int set_flock(int fd, bool take)
{
    return flock(fd, take ? LOCK_EX : LOCK_UN);
}

/* As POSIX has it, the rank's own locks never conflict, and any close ends them. */
static int set_lockf_twice(int fd, bool take)
{
    static int other;
    if (!take)
        return close(other);
    other = open("count", O_RDWR);
    return lockf(fd, F_LOCK, 0) | lockf(other, F_TEST, 0) | lockf(other, F_LOCK, 0);
}

static int set_flock_in_stream(int fd, bool take)
{
    static FILE *stream;
    (void)fd;
    return take ? flock(fileno(stream = fopen("count", "r")), LOCK_EX) : fclose(stream);
}

static void queue_by_lockf(void)
{
    queue_for_lock(set_lockf);
}

static void queue_by_flock(void)
{
    queue_for_lock(set_flock);
}

static void queue_by_lockf_twice(void)
{
    queue_for_lock(set_lockf_twice);
}

static void queue_by_stream(void)
{
    queue_for_lock(set_flock_in_stream);
}

/* The lock excludes the rank's child, and ends with the rank. */
static void lock_to_the_end(void)
{
    int fd = open("count", O_CREAT | O_RDWR, 0644), status;
    EXPECT(lockf(fd, F_LOCK, 0) == 0);
    if (fork() == 0)
        _exit(lockf(fd, F_TLOCK, 0) == 0);
    EXPECT(wait(&status) > 0 && status == 0);
}

static void spin_for_lock(void)
{
    int fd = open("count", O_CREAT | O_RDWR, 0644);
    while ((rank % 2 && lockf(fd, F_TEST, 0) != 0) || lockf(fd, F_TLOCK, 0) != 0)
        continue;
    usleep(10000);
    close(fd);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *take_flock(void *unused)
{
    EXPECT(flock(input(), LOCK_EX) == 0);
    return unused;
}

/* Rank 0 has the lock, and the last rank's thread wants it. */
static void lock_in_thread(void)
{
    int fd = input(), ranks;
    pthread_t thread;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    EXPECT(rank > 0 || flock(fd, LOCK_EX) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ranks - 1) {
        EXPECT(pthread_create(&thread, NULL, take_flock, NULL) == 0 && poll(NULL, 0, 20) == 0);
        EXPECT(close(fd) == 0 && pthread_join(thread, NULL) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static const struct way {
    const char *name;
    void (*run)(void);
} ways[] = {{"write", by_write},
            {"mpi", by_mpi},
            {"mkstemp", by_mkstemp},
            {"tmpfile", by_tmpfile},
            {"nameless", by_nameless},
            {"sync", by_sync},
            {"mmap", by_mmap},
            {"mmap-twice", by_mmap_twice},
            {"aio", by_aio},
            {"libaio", by_libaio},
            {"stdout", by_stdout},
            {"charset", by_charset},
            {"read-read", read_by_read},
            {"read-mmap", read_by_mmap},
            {"read-part", read_part_by_mmap},
            {"read-backwards", read_backwards},
            {"read-side-by-side", read_side_by_side},
            {"read-blocked", read_with_signals_blocked},
            {"read-sockets", read_by_sockets},
            {"read-scattered", read_scattered},
            {"read-sendfile", read_by_sendfile},
            {"read-stdin", read_by_stdin},
            {"read-aio", read_by_aio},
            {"copy", copy},
            {"readdir", list_by_readdir},
            {"getdents", list_by_getdents},
            {"a-little", list_a_little},
            {"ask", ask_repeatedly},
            {"scandir", list_by_scandir},
            {"glob", list_by_glob},
            {"ftw", list_by_ftw},
            {"nftw", list_by_nftw},
            {"lockf", count_under_lockf},
            {"flock", queue_for_flock},
            {"queue-lockf", queue_by_lockf},
            {"queue-flock", queue_by_flock},
            {"queue-twice", queue_by_lockf_twice},
            {"queue-stream", queue_by_stream},
            {"lock-to-end", lock_to_the_end},
            {"lock-spin", spin_for_lock},
            {"lock-thread", lock_in_thread},
            {NULL, NULL}};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof name, "output-%d", rank);
    const struct way *way = ways;
    while (way->name && strcmp(way->name, argv[1]) != 0)
        way++;
    EXPECT(way->name);
    double start = MPI_Wtime();
    way->run();
    if (rank == 0)
        printf("%.9f\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
