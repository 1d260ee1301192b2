/* posix_timeouts WAY SECONDS: no MPI program. It waits for that long in the given way, checks what
 * the kernel would tell it, and prints the time that has passed by each of its clocks. */
#define _GNU_SOURCE
#include "posix/ways.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
            exit(1); \
        } \
    } while (0)

static double seconds;
static int empty[2]; /* a pipe */
static sem_t semaphore;
static volatile sig_atomic_t signals;

static struct timespec timespec_of(double time)
{
    return (struct timespec){(time_t)time, (long)((time - (double)(time_t)time) * 1e9)};
}

static struct timeval timeval_of(double time)
{
    return (struct timeval){(time_t)time, timespec_of(time).tv_nsec / 1000};
}

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double read_clock(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return seconds_of(now);
}

static struct timespec deadline_on(clockid_t clock)
{
    return timespec_of(read_clock(clock) + seconds);
}

static void count_signal(int number)
{
    signals += number == SIGALRM;
}

static void set_alarm(double first, double interval)
{
    struct itimerval setting = {timeval_of(interval), timeval_of(first)};
    CHECK(setitimer(ITIMER_REAL, &setting, NULL) == 0);
}

static void by_poll(void)
{
    struct pollfd wanted = {empty[0], POLLIN, POLLIN};
    CHECK(poll(&wanted, 1, (int)(seconds * 1000)) == 0 && wanted.revents == 0);
}

static void by_ppoll(void)
{
    struct timespec timeout = timespec_of(seconds);
    CHECK(ppoll(NULL, 0, &timeout, NULL) == 0);
}

static int select_for(struct timeval *timeout)
{
    fd_set set;
    FD_ZERO(&set);
    FD_SET(empty[0], &set);
    int ready = select(empty[0] + 1, &set, NULL, NULL, timeout);
    CHECK(!FD_ISSET(empty[0], &set) == !ready);
    return ready;
}

static void by_select(void)
{
    struct timeval timeout = timeval_of(seconds);
    CHECK(select_for(&timeout) == 0 && timeout.tv_sec == 0 && timeout.tv_usec == 0);
}

static void by_epoll(void)
{
    int watch = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    CHECK(epoll_ctl(watch, EPOLL_CTL_ADD, empty[0], &event) == 0);
    CHECK(epoll_wait(watch, &event, 1, (int)(seconds * 1000)) == 0);
}

static void by_sigtimedwait(void)
{
    sigset_t set;
    sigemptyset(&set);
    struct timespec timeout = timespec_of(seconds);
    CHECK(sigtimedwait(&set, NULL, &timeout) < 0 && errno == EAGAIN);
}

static void by_semaphore(void)
{
    struct timespec deadline = deadline_on(CLOCK_REALTIME);
    CHECK(sem_timedwait(&semaphore, &deadline) < 0 && errno == ETIMEDOUT);
    CHECK(sem_timedwait(&semaphore, &deadline) < 0 && errno == ETIMEDOUT);
}

static void by_deadline(void)
{
    struct timespec deadline = deadline_on(CLOCK_MONOTONIC);
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0);
}

static void *sleep_for_all(void *unused)
{
    struct timespec time = timespec_of(seconds);
    CHECK(nanosleep(&time, NULL) == 0);
    return unused;
}

static void by_threads(void)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, sleep_for_all, NULL) == 0);
    sleep_for_all(NULL);
    pthread_join(other, NULL);
}

static void by_alarm(void)
{
    CHECK(alarm(7) == 0 && alarm(0) == 7);
    set_alarm(seconds, 0);
    CHECK(poll(NULL, 0, (int)(seconds * 3000)) < 0 && errno == EINTR && signals == 1);
}

static void by_interval(void)
{
    set_alarm(seconds / 4, seconds / 4);
    while (signals < 4)
        pause();
}

static void by_cut_sleep(void)
{
    struct timespec time = timespec_of(3 * seconds);
    set_alarm(seconds, 0);
    CHECK(nanosleep(&time, &time) < 0 && errno == EINTR);
    CHECK(seconds_of(time) > seconds && seconds_of(time) < 2.1 * seconds);
}

static void post(union sigval value)
{
    sem_post(value.sival_ptr);
}

static void by_timer(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_value.sival_ptr = &semaphore, .sigev_notify = SIGEV_THREAD};
    event.sigev_notify_function = post;
    struct itimerspec setting = {.it_value = deadline_on(CLOCK_REALTIME)};
    CHECK(timer_create(CLOCK_REALTIME, &event, &timer) == 0);
    CHECK(timer_settime(timer, TIMER_ABSTIME, &setting, NULL) == 0);
    CHECK(timer_gettime(timer, &setting) == 0 && seconds_of(setting.it_value) < 1.01 * seconds);
    CHECK(sem_wait(&semaphore) == 0);
}

static void by_timer_descriptor(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct itimerspec setting = {timespec_of(seconds / 4), timespec_of(seconds / 4)};
    CHECK(timerfd_settime(timer, 0, &setting, NULL) == 0 &&
          poll(NULL, 0, (int)(seconds * 600)) == 0);
    for (uint64_t ticks, all = 0; all < 4; all += ticks)
        CHECK(read(timer, &ticks, sizeof ticks) == sizeof ticks && (all > 0 || ticks >= 2));
}

static void after_a_while(double share, int writes)
{
    if (fork() != 0)
        return;
    seconds *= share;
    sleep_for_all(NULL);
    _exit(writes && write(empty[1], "", 1) != 1);
}

static void by_early_answer(void)
{
    struct timeval timeout = timeval_of(3 * seconds);
    after_a_while(1, 1);
    CHECK(select_for(&timeout) == 1);
    double left = (double)timeout.tv_sec + (double)timeout.tv_usec / 1e6;
    CHECK(left > seconds && left < 2.1 * seconds);
}

/* A traced process is woken even by a signal that it ignores. */
static void by_ignored_signal(void)
{
    after_a_while(0.5, 0);
    by_poll();
}

static void by_spinning(void)
{
    for (double end = read_clock(CLOCK_MONOTONIC) + seconds; read_clock(CLOCK_MONOTONIC) < end;)
        continue;
}

static void read_clocks(double *shown)
{
    struct timeval day;
    gettimeofday(&day, NULL);
    shown[0] = read_clock(CLOCK_MONOTONIC);
    shown[1] = (double)day.tv_sec + (double)day.tv_usec / 1e6;
    shown[2] = (double)time(NULL);
}

int main(int argc, char **argv)
{
    const struct way ways[] = {WAY(poll),
                               WAY(ppoll),
                               WAY(select),
                               WAY(epoll),
                               WAY(sigtimedwait),
                               WAY(semaphore),
                               WAY(deadline),
                               WAY(threads),
                               WAY(alarm),
                               WAY(interval),
                               WAY(cut_sleep),
                               WAY(timer),
                               WAY(timer_descriptor),
                               WAY(early_answer),
                               WAY(ignored_signal),
                               WAY(spinning),
                               {0}};
    CHECK(argc == 3 && pipe(empty) == 0 && sem_init(&semaphore, 0, 0) == 0);
    seconds = strtod(argv[2], NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART},
              NULL);
    double before[3], after[3];
    read_clocks(before);
    run_way(argv[1], ways);
    read_clocks(after);
    printf("passed %.6f %.6f %.0f\n", after[0] - before[0], after[1] - before[1],
           after[2] - before[2]);
    return 0;
}
