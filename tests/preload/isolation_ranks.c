/* What each process of a real job has to itself. The argument names a part. All but the last few,
 * which end badly or wait for the test, pass on real MPICH too. */
#define _GNU_SOURCE
#include "support/expect.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int rank, ranks;
static volatile sig_atomic_t heard;
static sigjmp_buf before_fault;

static void hear(int number)
{
    (void)number;
    heard++;
}

static void recover(int number)
{
    siglongjmp(before_fault, number);
}

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void own_state(void)
{
    umask(rank ? 077 : 022);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){300 + rank, 300 + rank});
    signal(SIGUSR1, rank % 2 ? SIG_IGN : hear);
    char name[32];
    sprintf(name, "own-%d", rank);
    dup2(open(name, O_CREAT | O_WRONLY, 0666), 200);
    meet();
    raise(SIGUSR1);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    EXPECT(heard == !(rank % 2) && files.rlim_cur == 300U + rank && write(200, name, 5) == 5);
    MPI_File file;
    sprintf(name, "mpi-%d", rank);
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_close(&file);
    signal(SIGSEGV, recover);
    if (!sigsetjmp(before_fault, 1))
        EXPECT(!*(volatile int *)8);
}

/* The child waits until its parent has changed everything. */
static void forks(void)
{
    int on_stack = 1, *on_heap = malloc(sizeof(int)), ends[2], status;
    char byte;
    *on_heap = heard = 1;
    EXPECT(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        int is_old = read(ends[0], &byte, 1) == 1 && on_stack + *on_heap + heard == 3;
        *(volatile int *)&on_stack = *on_heap = heard = 7;
        _exit(!is_old);
    }
    *(volatile int *)&on_stack = *on_heap = heard = 2;
    meet();
    EXPECT(write(ends[1], "x", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    EXPECT(*(volatile int *)&on_stack + *on_heap + heard == 6);
    EXPECT(pipe(ends) == 0);
    if (vfork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execl("/bin/echo", "echo", (char *)NULL);
        _exit(1);
    }
    EXPECT(read(ends[0], &byte, 1) == 1 && byte == '\n' && wait(NULL) > 0);
    printf("rank %d still has its output\n", rank);
}

static void locks(void)
{
    struct {
        pthread_mutex_t mutex;
        sem_t turn;
        int count;
    } * shared;
    MPI_Win window;
    MPI_Win_allocate_shared(rank ? 0 : sizeof *shared, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared,
                            &window);
    MPI_Win_shared_query(window, 0, &(MPI_Aint){0}, &(int){0}, &shared);
    if (rank == 0) {
        pthread_mutexattr_t kind;
        pthread_mutexattr_init(&kind);
        pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
        pthread_mutex_init(&shared->mutex, &kind);
        sem_init(&shared->turn, 1, 0);
        shared->count = 0;
    }
    meet();
    pthread_mutex_lock(&shared->mutex);
    int seen = shared->count;
    usleep(100);
    shared->count = seen + 1;
    pthread_mutex_unlock(&shared->mutex);
    for (int other = 1; rank == 0 && other < ranks; other++)
        sem_wait(&shared->turn);
    EXPECT(rank ? sem_post(&shared->turn) == 0 : shared->count == ranks);
    MPI_Win_free(&window);
}

static void variables(void)
{
    printf("%d: %s of %s, %s of %s\n", rank, getenv("PMI_RANK"), getenv("PMI_SIZE"),
           getenv("MPI_LOCALRANKID"), getenv("MPI_LOCALNRANKS"));
}

static void tell(const char *what)
{
    static double last;
    printf("%s %.2f %d\n", what, MPI_Wtime() - last, (int)heard);
    last = MPI_Wtime();
    heard = 0;
}

static void timers(void)
{
    int ends[2];
    EXPECT(pipe(ends) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = hear}, NULL);
    tell("start");
    alarm(1000);
    EXPECT(alarm(1) == 1000 && sleep(5) >= 3);
    tell("alarm");
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100000}, {0, 200000}}, NULL);
    while (heard < 3)
        pause();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    tell("interval");
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, NULL, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 300000000}}, NULL);
    EXPECT(poll(NULL, 0, 1000) == -1 && errno == EINTR && timer_delete(timer) == 0);
    tell("timer");
    EXPECT(poll(NULL, 0, 250) == 0 && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 70) == 0);
    tell("poll");
}

static void add(void *in, void *sum, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)sum)[i] += ((int *)in)[i];
}

/* As one of several programs: a reduction, a window, a file and a split, which need each other's
 * functions and memory, and home's libraries. */
static void programs(const char *word)
{
    static int exposed[2];
    int *number, found, sum;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &number, &found);
    MPI_Op op;
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(number, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % ranks, 1, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "all", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank, word, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    EXPECT(system("true") == 0);
    printf("%d: program %d, %s, sum %d, from %d\n", rank, *number, word, sum, exposed[1]);
}

static void compute(void)
{
    for (int step = 0; step < 6; step++) {
        for (volatile int i = 0; i < 1000000 * (1 + (rank + step) % 3); i = i + 1)
            continue;
        meet();
    }
}

/* As ARMCI does. The test makes each flush take 1 ms. */
static void flushes(void)
{
    MPI_Win windows[5];
    int *cells[5];
    for (int i = 0; i < 5; i++) {
        MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells[i], &windows[i]);
        MPI_Win_lock_all(0, windows[i]);
    }
    for (int turn = 0; turn < 20; turn++) {
        MPI_Put(&turn, 1, MPI_INT, (rank + 1) % ranks, 0, 1, MPI_INT, windows[turn % 5]);
        for (int i = 0; i < 5; i++)
            MPI_Win_flush(rank, windows[i]); /* the same flush twice would be a poll */
        double start = MPI_Wtime();
        for (int i = 0; i < 5; i++)
            MPI_Win_flush_all(windows[i]);
        EXPECT(MPI_Wtime() - start > 4.99e-3);
        meet();
        EXPECT(*cells[turn % 5] == turn);
    }
    for (int i = 0; i < 5; i++) {
        MPI_Win_unlock_all(windows[i]);
        MPI_Win_free(&windows[i]);
    }
}

/* Until the test signals the run. */
static void linger(int number)
{
    if (number)
        signal(number, hear);
    meet();
    char self[16] = "";
    EXPECT(readlink("/proc/self", self, sizeof self - 1) > 0);
    printf("%s\n", self);
    fflush(stdout);
    for (int all = 0; !all; usleep(1000))
        MPI_Allreduce(&(int){heard}, &all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
}

static void watchdog(void)
{
    if (rank == 1)
        alarm(2);
    if (rank == 0)
        sleep(60);
    meet(); /* the watchdog's line */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"own", own_state},       {"forks", forks},    {"locks", locks},
                 {"variables", variables}, {"timers", timers},  {"compute", compute},
                 {"watchdog", watchdog},   {"flushes", flushes}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strcmp(argv[1], parts[i].name) == 0)
            parts[i].run();
    if (strcmp(argv[1], "programs") == 0)
        programs(argv[2]);
    if (strcmp(argv[1], "linger") == 0)
        linger(atoi(argv[2]));
    MPI_Finalize();
}
