/* posix_children WAY COMMAND: each rank has a child run the command, and prints how long it took.
 */
#include "support/expect.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *words[] = {"/bin/sh", "-c", NULL, NULL};
static volatile sig_atomic_t reaped;

static void by_system(void)
{
    EXPECT(system(words[2]) >= 0);
}

static void by_popen(void)
{
    FILE *output = popen(words[2], "r");
    while (fgetc(output) != EOF)
        continue;
    EXPECT(pclose(output) == 0);
}

static pid_t spawn(void)
{
    pid_t child;
    EXPECT(posix_spawnp(&child, "sh", NULL, NULL, words, (char *[]){NULL}) == 0);
    return child;
}

static void by_spawn(void)
{
    EXPECT(waitid(P_PID, (id_t)spawn(), &(siginfo_t){0}, WEXITED) == 0);
}

static void by_vfork(void)
{
    pid_t child = vfork();
    if (child == 0) {
        execv(words[0], words);
        _exit(1);
    }
    EXPECT(waitpid(child, NULL, 0) == child);
}

/* No other program is run: the child writes 2 MiB to a file that it has from the rank. */
static void by_fork(void)
{
    static char data[2 << 20];
    int fd = creat("copy", 0666);
    if (fork() == 0)
        _exit(write(fd, data, sizeof data) != sizeof data);
    close(fd);
    EXPECT(wait(NULL) > 0);
}

static void by_polling(void)
{
    for (pid_t child = spawn(); waitpid(child, NULL, WNOHANG) == 0;)
        usleep(1000);
}

static void reap(int number)
{
    (void)number;
    reaped = wait(NULL) > 0;
}

static void by_handler(void)
{
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    signal(SIGCHLD, reap);
    spawn();
    while (!reaped)
        sigsuspend(&before);
}

/* Every rank has started its child before any waits. Only odd ranks' run the command. */
static void by_odd_ranks(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    words[2] = rank % 2 ? words[2] : "true";
    pid_t child = spawn();
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
    EXPECT(waitpid(child, NULL, 0) == child);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"system", by_system},   {"popen", by_popen},  {"spawn", by_spawn},
                {"vfork", by_vfork},     {"fork", by_fork},    {"polling", by_polling},
                {"handler", by_handler}, {"odd", by_odd_ranks}};
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    words[2] = argv[2];
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0) {
            double start = MPI_Wtime();
            ways[i].run();
            printf("%d %.9f\n", rank, MPI_Wtime() - start);
        }
    return MPI_Finalize();
}
