#include "preload/waits/notices.h"

#include "preload/loader/interpose.h"
#include "rank/loop.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct notice {
    siginfo_t info; /* unless there is work */
    struct callback work;
};

struct inbox {
    GQueue notices;
    bool is_fresh, has_mask;
    int expected, timers;
    uint64_t given, handled, handled_without_restart;
    sigset_t mask;
    sigset_t raised; /* while they were blocked */
};

static struct inbox **inboxes; /* by rank */
static int expected;
static PER_PROCESS sigset_t first_mask, mask_in_place;

static struct inbox *find_inbox(const struct rank *rank)
{
    return inboxes ? inboxes[rank->place.rank] : NULL;
}

static struct inbox *inbox_of(const struct rank *rank)
{
    if (!inboxes)
        inboxes = g_new0(struct inbox *, (size_t)ranks_count());
    struct inbox **inbox = &inboxes[rank->place.rank];
    return *inbox ? *inbox : (*inbox = g_new0(struct inbox, 1));
}

static void add(struct rank *rank, struct notice notice)
{
    g_queue_push_tail(&inbox_of(rank)->notices, g_memdup2(&notice, sizeof notice));
    rank->debt.notices = true;
}

static void post(struct rank *rank, struct notice notice)
{
    if (rank->ended)
        return;
    add(rank, notice);
    inbox_of(rank)->is_fresh = true;
}

static struct sigaction action_for(int number)
{
    struct sigaction action = {0};
    REAL(sigaction)(number, NULL, &action);
    return action;
}

bool notices_is_heeded(int number)
{
    sighandler_t handler = action_for(number).sa_handler;
    return handler != SIG_IGN && (handler != SIG_DFL || (number != SIGCHLD && number != SIGWINCH));
}

/* One that the rank neither heeds nor blocks is lost, as it would be. */
void notices_post_signal(struct rank *rank, siginfo_t info)
{
    IN_PROCESS(rank->place.rank);
    const struct inbox *inbox = inbox_of(rank);
    if (notices_is_heeded(info.si_signo) || inbox->has_mask)
        post(rank, (struct notice){.info = info});
}

void notices_post_work(struct rank *rank, struct callback work)
{
    post(rank, (struct notice){.work = work});
}

void notices_expect(struct rank *rank, int change)
{
    inbox_of(rank)->expected += change;
    expected += change;
}

void notices_count_timer(struct rank *rank, int change)
{
    inbox_of(rank)->timers += change;
}

bool notices_await_timer(const struct rank *rank)
{
    return rank && find_inbox(rank) && find_inbox(rank)->timers > 0;
}

bool notices_would_kill(const struct rank *rank, int number)
{
    IN_PROCESS(rank->place.rank);
    return action_for(number).sa_handler == SIG_DFL && notices_is_heeded(number) &&
           number != SIGCONT && !inbox_of(rank)->has_mask;
}

bool notices_are_expected(const struct rank *rank)
{
    return expected > 0 && find_inbox(rank) && find_inbox(rank)->expected > 0;
}

bool notices_are_expected_by_any(void)
{
    return expected > 0;
}

bool notices_are_fresh(const struct rank *rank)
{
    return find_inbox(rank) && find_inbox(rank)->is_fresh;
}

uint64_t notices_given(const struct rank *rank)
{
    return find_inbox(rank) ? find_inbox(rank)->given : 0;
}

uint64_t notices_interruptions(bool despite_restart)
{
    const struct inbox *inbox = find_inbox(rank_current);
    return !inbox ? 0 : despite_restart ? inbox->handled_without_restart : inbox->handled;
}

static void raise_signal(struct inbox *inbox, siginfo_t *info)
{
    sigset_t blocked;
    REAL(sigprocmask)(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, info->si_signo)) {
        sigaddset(&inbox->raised, info->si_signo);
    } else if (notices_is_heeded(info->si_signo)) {
        inbox->handled++;
        inbox->handled_without_restart += !(action_for(info->si_signo).sa_flags & SA_RESTART);
    }
    syscall(SYS_rt_tgsigqueueinfo, syscall(SYS_getpid), gettid(), info->si_signo, info);
}

/* Another thread may be posting. */
static struct notice *take_next(struct inbox *inbox)
{
    IN_SIMULATOR;
    return g_queue_pop_head(&inbox->notices);
}

void notices_give(void)
{
    int error = errno;
    struct inbox *inbox = inbox_of(rank_current);
    if (inbox->is_fresh)
        loop_end();
    inbox->given += inbox->is_fresh;
    rank_current->debt.notices = inbox->is_fresh = false;
    for (struct notice *next; (next = take_next(inbox));) {
        struct notice notice = *next;
        g_free(next);
        if (notice.info.si_signo)
            raise_signal(inbox, &notice.info);
        else
            callback_run(notice.work);
    }
    errno = error;
}

void notices_note_mask(void)
{
    static PER_PROCESS bool is_first = true;
    if (is_first) {
        REAL(sigprocmask)(SIG_BLOCK, NULL, &first_mask);
        mask_in_place = first_mask;
    }
    is_first = false;
    IN_SIMULATOR;
    inbox_of(rank_current)->has_mask = true;
}

static bool are_same(const sigset_t *one, const sigset_t *other)
{
    return memcmp(one, other, sizeof *one) == 0;
}

void notices_suspend(void)
{
    struct inbox *inbox = find_inbox(rank_current);
    if (!inbox)
        return;
    for (siginfo_t info; !sigisemptyset(&inbox->raised) &&
                         REAL(sigtimedwait)(&inbox->raised, &info, &(struct timespec){0}) > 0;)
        add(rank_current, (struct notice){.info = info});
    sigemptyset(&inbox->raised);
    if (!inbox->has_mask)
        return;
    REAL(sigprocmask)(SIG_BLOCK, NULL, &inbox->mask);
    mask_in_place = inbox->mask;
    inbox->has_mask = !are_same(&inbox->mask, &first_mask);
}

void notices_resume(void)
{
    if (!inboxes)
        return;
    const struct inbox *inbox = find_inbox(rank_current);
    const sigset_t *wanted = inbox && inbox->has_mask ? &inbox->mask : &first_mask;
    if (are_same(wanted, &mask_in_place))
        return;
    mask_in_place = *wanted;
    REAL(sigprocmask)(SIG_SETMASK, wanted, NULL);
}
