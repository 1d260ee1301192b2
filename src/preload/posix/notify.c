#include "preload/posix/notify.h"

#include "base/message.h"
#include "preload/waits/notices.h"
#include "preload/waits/stall.h"
#include "preload/waits/threads.h"
#include "preload/waits/vigil.h"

#include <pthread.h>
#include <unistd.h>

struct notification {
    struct sigevent event;
    struct rank *rank;
    pid_t process;
    int unfinished;
};

struct part {
    struct notification *whole;
    struct posix_call await;
};

static __thread bool is_for_notice;

bool notify_is_wanted(const struct sigevent *event)
{
    return event && (event->sigev_notify == SIGEV_THREAD ||
                     (event->sigev_notify == SIGEV_SIGNAL && event->sigev_signo != 0));
}

bool notify_is_its_thread(void)
{
    return is_for_notice;
}

static void *run_function(void *arg)
{
    struct sigevent event = ((struct notification *)arg)->event;
    g_free(arg);
    is_for_notice = true;
    event.sigev_notify_function(event.sigev_value);
    return NULL;
}

/* It is a real thread, as it may want a mutex that the rank holds. The rank lets it go as far as it
 * can, so that runs repeat. */
static void start_thread(void *notification)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_function, notification);
    IN_SIMULATOR;
    if (error)
        message_fatal("cannot start a thread for a notice: %s", g_strerror(error));
    pthread_detach(thread);
    threads_let_finish();
}

static void post(struct notification *notification)
{
    notices_expect(notification->rank, -1);
    if (notification->event.sigev_notify == SIGEV_THREAD) {
        notices_post_work(notification->rank, CALLBACK(start_thread, notification));
        return;
    }
    siginfo_t info = {.si_signo = notification->event.sigev_signo, .si_code = SI_ASYNCIO};
    info.si_pid = notification->process;
    info.si_uid = getuid();
    info.si_value = notification->event.sigev_value;
    notices_post_signal(notification->rank, info);
    g_free(notification);
}

void notify_of_timer(struct rank *rank, const struct sigevent *event)
{
    if (event->sigev_notify == SIGEV_THREAD) {
        struct notification notification = {.event = *event};
        notices_post_work(rank,
                          CALLBACK(start_thread, g_memdup2(&notification, sizeof notification)));
    } else if (event->sigev_notify == SIGEV_SIGNAL) {
        siginfo_t info = {.si_signo = event->sigev_signo, .si_code = SI_TIMER};
        info.si_value = event->sigev_value;
        notices_post_signal(rank, info);
    }
}

static void finish_part(void *arg)
{
    g_autofree struct part *part = arg;
    struct rank *rank = part->whole->rank;
    if (--part->whole->unfinished > 0)
        return;
    post(part->whole);
    vigil_tell(rank, part->await, false);
}

void notify_after(const struct sigevent *event, const struct pending_request *requests, int count)
{
    struct notification *whole = g_new(struct notification, 1);
    *whole = (struct notification){*event, rank_current, getpid(), 1};
    IN_SIMULATOR;
    notices_expect(rank_current, 1);
    stall_watch();
    for (int i = 0; i < count; i++) {
        struct part part = {whole, {POSIX_AWAIT, requests[i].file, .request = requests[i].number}};
        whole->unfinished++;
        posix_io_when_finished(&part.await, CALLBACK(finish_part, g_memdup2(&part, sizeof part)));
    }
    if (--whole->unfinished == 0)
        post(whole);
}

void notify_hand_to_rank(struct callback work)
{
    IN_SIMULATOR;
    notices_post_work(rank_current, work);
    stall_watch();
}
