/* posix_notices WAY SECONDS: each rank starts to write 10^6 bytes, sleeps meanwhile, waits for the
 * notice in that way, and prints how long all of that took. */
#include "posix/ways.h"
#include "support/expect.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static char data[1000000];
static struct aiocb block;
static double seconds;
static int rank, self_pipe[2];
static volatile sig_atomic_t done;
static sem_t semaphore;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    EXPECT(info->si_code == SI_ASYNCIO && info->si_value.sival_int == rank);
    done = aio_error(&block) == 0;
    EXPECT(sem_post(&semaphore) == 0 && write(self_pipe[1], "", 1) == 1);
}

static void in_thread(union sigval value)
{
    pthread_mutex_lock(&mutex);
    done = value.sival_int == rank && aio_return(&block) == sizeof data;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    sem_post(&semaphore);
}

static void write_again(union sigval value)
{
    (void)value;
    block.aio_sigevent.sigev_notify_function = in_thread;
    EXPECT(aio_write(&block) == 0);
}

static void work(void)
{
    struct timespec left = {0, (long)(seconds * 1e9) % 1000000000};
    left.tv_sec = (time_t)seconds;
    while (nanosleep(&left, &left) != 0)
        continue;
}

static void start(void (*function)(union sigval value))
{
    block.aio_sigevent.sigev_notify = function ? SIGEV_THREAD : SIGEV_SIGNAL;
    block.aio_sigevent.sigev_notify_function = function;
    EXPECT(aio_write(&block) == 0 && !done);
    work();
}

static sigset_t block_signal(sigset_t *before)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, before);
    return signals;
}

static struct timespec in_a_minute(void)
{
    return (struct timespec){time(NULL) + 60, 0};
}

static void by_sigsuspend(void)
{
    sigset_t before;
    block_signal(&before);
    for (start(NULL); !done;)
        sigsuspend(&before);
}

static void by_sigwait(void)
{
    siginfo_t info;
    sigset_t signals = block_signal(NULL);
    start(NULL);
    done = sigwaitinfo(&signals, &info) == SIGUSR1 && info.si_value.sival_int == rank;
}

static void by_signalfd(void)
{
    struct signalfd_siginfo info;
    sigset_t signals = block_signal(NULL);
    int fd = signalfd(-1, &signals, 0);
    start(NULL);
    done = read(fd, &info, sizeof info) == sizeof info && info.ssi_int == rank;
}

static void by_pause(void)
{
    for (start(NULL); !done;)
        pause();
}

static void by_sleep(void)
{
    for (start(NULL); !done;)
        sleep(100);
}

static void by_spin(void)
{
    for (start(NULL); !done;)
        continue;
}

static void by_pipe(void)
{
    start(NULL);
    EXPECT(read(self_pipe[0], data, 1) == 1);
}

static void by_list(void)
{
    struct sigevent event = block.aio_sigevent;
    event.sigev_notify = SIGEV_SIGNAL;
    block.aio_sigevent.sigev_notify = SIGEV_NONE;
    block.aio_lio_opcode = LIO_WRITE;
    block.aio_nbytes /= 2;
    struct aiocb first = block;
    EXPECT(lio_listio(LIO_NOWAIT, (struct aiocb *[]){&first, &block}, 2, &event) == 0);
    for (work(); !done;)
        pause();
}

static void by_semaphore(void)
{
    start(in_thread);
    EXPECT(sem_wait(&semaphore) == 0);
}

static void by_timed_semaphore(void)
{
    struct timespec until = in_a_minute();
    start(in_thread);
    EXPECT(sem_timedwait(&semaphore, &until) == 0);
}

static void by_condition(void)
{
    pthread_mutex_lock(&mutex);
    for (start(in_thread); !done;)
        pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
}

static void by_timed_condition(void)
{
    struct timespec until = in_a_minute();
    start(in_thread);
    pthread_mutex_lock(&mutex);
    while (!done)
        EXPECT(pthread_cond_timedwait(&condition, &mutex, &until) == 0);
    pthread_mutex_unlock(&mutex);
}

static void by_chain(void)
{
    start(write_again);
    EXPECT(sem_wait(&semaphore) == 0);
}

int main(int argc, char **argv)
{
    const struct way ways[] = {WAY(sigsuspend), WAY(sigwait),
                               WAY(signalfd),   WAY(pause),
                               WAY(sleep),      WAY(spin),
                               WAY(pipe),       WAY(list),
                               WAY(semaphore),  WAY(timed_semaphore),
                               WAY(condition),  WAY(timed_condition),
                               WAY(chain),      {0}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    seconds = strtod(argv[2], NULL);
    EXPECT(sem_init(&semaphore, 0, 0) == 0 && pipe(self_pipe) == 0);
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    block = (struct aiocb){.aio_fildes = open("out", O_CREAT | O_WRONLY, 0600),
                           .aio_buf = data,
                           .aio_nbytes = sizeof data,
                           .aio_offset = rank * (off_t)sizeof data,
                           .aio_sigevent = {.sigev_value.sival_int = rank, .sigev_signo = SIGUSR1}};
    double began = MPI_Wtime();
    run_way(argv[1], ways);
    printf("%.9f\n", MPI_Wtime() - began);
    EXPECT(done);
    return MPI_Finalize();
}
