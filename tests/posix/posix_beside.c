/* posix_beside WAY COMMAND SECONDS: each rank has a child run the command, sleeps meanwhile, waits
 * for it in that way, and prints how long all of that took. The command finds the rank in $0. */
#include "posix/ways.h"
#include "support/expect.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char name[16], data[1 << 20];
static const char *command;
static double seconds;
static volatile sig_atomic_t reaped;

static void work(void)
{
    usleep((useconds_t)(seconds * 1e6));
}

/* `own` is the rank's end of a pipe, and `given` becomes the child's descriptor `as`. */
static pid_t start_on(int own, int given, int as)
{
    pid_t child = fork();
    if (child == 0) {
        if (given >= 0 && (close(own) || dup2(given, as) < 0 || close(given)))
            _exit(1);
        _exit(execl("/bin/sh", "sh", "-c", command, name, NULL));
    }
    close(given);
    return child;
}

static pid_t start(void)
{
    return start_on(-1, -1, -1);
}

static int start_writer(void)
{
    int ends[2];
    EXPECT(pipe(ends) == 0);
    start_on(ends[0], ends[1], STDOUT_FILENO);
    return ends[0];
}

static int start_reader(void)
{
    int ends[2];
    EXPECT(pipe(ends) == 0);
    start_on(ends[1], ends[0], STDIN_FILENO);
    return ends[1];
}

static void by_nobody(void)
{
    start();
    work();
}

static void by_wait(void)
{
    pid_t child = start();
    work();
    EXPECT(wait(NULL) == child && wait(NULL) < 0 && errno == ECHILD);
}

static void by_three(void)
{
    for (int i = 0; i < 3; i++)
        start();
    for (int i = 0; i < 3; i++)
        EXPECT(wait(NULL) > 0);
}

static void by_spinning_waits(void)
{
    for (pid_t child = start(); waitpid(child, NULL, WNOHANG) == 0;)
        continue;
}

static void by_kill(void)
{
    int status;
    pid_t child = start();
    work();
    EXPECT(kill(child, SIGTERM) == 0 && wait(&status) == child && WTERMSIG(status) == SIGTERM);
}

static void reap(int number)
{
    (void)number;
    reaped = waitpid(-1, NULL, WNOHANG) > 0;
}

static void by_cut_sleep(void)
{
    signal(SIGCHLD, reap);
    start();
    EXPECT(sleep(1000) > 0 && reaped);
}

static void by_file(void)
{
    for (start(); access("done", F_OK) != 0;)
        usleep(1000);
}

static void by_read(void)
{
    int fd = start_writer();
    work();
    EXPECT(read(fd, data, sizeof data) > 0);
}

static void by_stream(void)
{
    FILE *output = popen(command, "r");
    work();
    EXPECT(fgets(data, sizeof data, output));
}

static void by_poll(void)
{
    struct pollfd output = {start_writer(), POLLIN, 0};
    EXPECT(poll(&output, 1, 10) == 0 && poll(&output, 1, -1) == 1);
}

static void by_select(void)
{
    int fd = start_writer();
    fd_set readers = {0};
    FD_SET((size_t)fd, &readers);
    EXPECT(select(fd + 1, &readers, NULL, NULL, &(struct timeval){100, 0}) == 1);
}

static void by_epoll(void)
{
    int set = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = EPOLLIN};
    EXPECT(epoll_ctl(set, EPOLL_CTL_ADD, start_writer(), &event) == 0);
    EXPECT(epoll_wait(set, &event, 1, -1) == 1);
}

static void by_socket(void)
{
    int ends[2];
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    start_on(ends[0], ends[1], STDOUT_FILENO);
    EXPECT(recv(ends[0], data, sizeof data, 0) > 0);
}

static void by_fifo(void)
{
    EXPECT(mkfifo("fifo", 0600) == 0);
    start();
    EXPECT(open("fifo", O_RDONLY) >= 0);
}

/* The child waits for its input, which comes after the rank's work and a barrier. */
static void by_feeding(void)
{
    int fd = start_reader();
    work();
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(write(fd, data, sizeof data) == sizeof data && close(fd) == 0 && wait(NULL) > 0);
}

static void by_pclose(void)
{
    FILE *input = popen(command, "w");
    work();
    EXPECT(fwrite(data, sizeof data, 1, input) == 1 && pclose(input) == 0);
}

static void by_redirection(void)
{
    int fd = start_reader(), before = dup(STDOUT_FILENO);
    EXPECT(dup2(fd, STDOUT_FILENO) >= 0 && close(fd) == 0);
    EXPECT(fwrite(data, sizeof data, 1, stdout) == 1 && fflush(stdout) == 0);
    EXPECT(dup2(before, STDOUT_FILENO) >= 0 && wait(NULL) > 0);
}

struct shared {
    sem_t semaphore;
    volatile int flag;
};

static struct shared *start_sharer(void)
{
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(&shared->semaphore, 1, 0);
    if (fork() == 0) {
        shared->flag = system(command) + 1;
        _exit(sem_post(&shared->semaphore));
    }
    return shared;
}

static void by_semaphore(void)
{
    EXPECT(sem_wait(&start_sharer()->semaphore) == 0);
}

static void by_memory(void)
{
    for (struct shared *shared = start_sharer(); !shared->flag;)
        continue;
}

/* Rank 0's child serves rank 1, while rank 0 is in MPI. */
static void by_other_rank(void)
{
    if (*name == '0')
        EXPECT(mkfifo("ask", 0600) == 0 && mkfifo("answer", 0600) == 0 && start() > 0);
    MPI_Barrier(MPI_COMM_WORLD);
    work();
    if (*name == '1')
        EXPECT(close(open("ask", O_WRONLY)) == 0 && read(open("answer", O_RDONLY), data, 1) == 1);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void by_deadlock(void)
{
    start();
    MPI_Recv(data, 1, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    const struct way ways[] = {WAY(nobody),      WAY(wait),
                               WAY(three),       WAY(spinning_waits),
                               WAY(kill),        WAY(cut_sleep),
                               WAY(file),        WAY(read),
                               WAY(stream),      WAY(poll),
                               WAY(select),      WAY(epoll),
                               WAY(socket),      WAY(fifo),
                               WAY(feeding),     WAY(pclose),
                               WAY(redirection), WAY(semaphore),
                               WAY(memory),      WAY(other_rank),
                               WAY(deadlock),    {0}};
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof name, "%d", rank);
    command = argv[2];
    seconds = strtod(argv[3], NULL);
    double began = MPI_Wtime();
    run_way(argv[1], ways);
    printf("%d %.9f\n", rank, MPI_Wtime() - began);
    return MPI_Finalize();
}
