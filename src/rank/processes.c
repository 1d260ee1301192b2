#include "rank/processes.h"

#include "base/common.h"
#include "base/message.h"
#include "rank/aside.h"
#include "rank/baton.h"
#include "rank/cores.h"
#include "rank/internal.h"
#include "rank/stack.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long home waits for the baton when a rank's process has died. */
enum { PATIENCE_NS = 100000000, PATIENT_LOOKS = 10 };

bool ranks_are_processes;
PER_PROCESS struct rank *rank_of_process;

static pid_t *ids; /* by rank; 0 for one that is gone */
static pid_t home_id;
static volatile sig_atomic_t any_has_died;
static bool may_copy_across = true;
static struct callback last_words; /* see ranks_abandon */
static atomic_bool has_last_words;

pid_t rank_process_id(const struct rank *rank)
{
    return ids ? ids[rank->place.rank] : 0;
}

static void note_death(G_GNUC_UNUSED int number)
{
    any_has_died = true;
    baton_nudge_home();
}

static void end_processes(void)
{
    signal(SIGCHLD, SIG_DFL);
    home_transit = NULL;
    for (int rank = 0; rank < ranks_count(); rank++)
        if (ids[rank] > 0)
            kill(ids[rank], SIGKILL);
    for (int rank = 0; rank < ranks_count(); rank++) {
        if (ids[rank] > 0)
            TEMP_FAILURE_RETRY(waitpid(ids[rank], NULL, 0));
        ids[rank] = 0;
    }
    common_break_lock();
    cores_release(PROCESS_HOME);
}

void ranks_abandon(struct callback last)
{
    if (rank_of_process) {
        last_words = last;
        has_last_words = true;
        baton_nudge_home();
        for (;;)
            syscall(SYS_pause);
    }
    if (home_transit)
        end_processes();
    callback_run(last);
}

/* A reader of the output that has gone ends the run in silence, as it would any program. */
static _Noreturn void report_death(const struct rank *rank, int status)
{
    end_processes();
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    const char *who = rank_describe(rank), *where = site_describe(rank->site);
    if (!WIFSIGNALED(status))
        message_fatal("%s, after %s: its process exited with status %d", who, where,
                      WEXITSTATUS(status));
    int number = WTERMSIG(status);
    message_fatal(
        "%s, after %s: killed by SIG%s (%s)%s", who, where,
        sigabbrev_np(number) ? sigabbrev_np(number) : "RT", g_strsignal(number),
        number == SIGKILL ? ", most likely because memory ran out\n  " MESSAGE_MEMORY_ADVICE : "");
}

static struct {
    struct rank *rank;
    int status;
} casualty;

/* Home may have another child, which passes its input on. */
static void find_casualty(void)
{
    any_has_died = false;
    int status;
    for (pid_t id; !casualty.rank && (id = waitpid(-1, &status, WNOHANG)) > 0;)
        for (int rank = 0; rank < ranks_count(); rank++)
            if (ids[rank] == id) {
                ids[rank] = 0;
                casualty.status = status;
                casualty.rank = rank_at(rank);
            }
}

/* It is reported between two events if the baton comes home in time, and the simulator is whole. */
static bool holds_back(sim_time next)
{
    if (G_UNLIKELY(any_has_died || casualty.rank || has_last_words)) {
        baton_move(PROCESS_HOME);
        if (has_last_words)
            ranks_abandon(last_words);
        find_casualty();
        if (casualty.rank)
            report_death(casualty.rank, casualty.status);
    }
    return aside_holds_back(next);
}

static void run(struct callback loop)
{
    baton_start(loop);
    for (int looks = 0; !baton_is_spent();) {
        if (baton_await(casualty.rank ? PATIENCE_NS : aside_pause())) {
            baton_carry();
            continue;
        }
        if (has_last_words)
            ranks_abandon(last_words);
        if (any_has_died)
            find_casualty();
        if (casualty.rank &&
            (baton_holder() == casualty.rank->place.rank || ++looks > PATIENT_LOOKS))
            report_death(casualty.rank, casualty.status);
        aside_consider();
    }
}

bool processes_start(pid_t (*make)(struct rank *rank), GError **error)
{
    static const struct home_transit transit = {baton_move, baton_can_move};
    static const struct engine_driver driver = {run, holds_back};
    ids = g_new0(pid_t, (size_t)ranks_count());
    home_id = (pid_t)syscall(SYS_getpid);
    baton_init(ranks_count());
    cores_init(ranks_count());
    aside_init();
    engine_set_driver(&driver);
    home_transit = &transit;
    for (int rank = 0; rank < ranks_count(); rank++)
        if ((ids[rank] = make(rank_at(rank))) < 0)
            return error_set(error,
                             "cannot make the process of rank %d: %s\n"
                             "  try fewer ranks, or --set rank.isolation=fiber",
                             rank, g_strerror(errno));
    sigaction(SIGCHLD,
              &(struct sigaction){.sa_handler = note_death, .sa_flags = SA_RESTART | SA_NOCLDSTOP},
              NULL);
    any_has_died = true; /* it may have, by now */
    return true;
}

void ranks_consult(struct callback work)
{
    if (home_transit)
        run(work);
    else
        callback_run(work);
}

void rank_release_core(void)
{
    if (rank_of_process)
        cores_release(baton_here);
}

void ranks_finish(void)
{
    if (home_transit)
        end_processes();
}

void rank_serve(struct rank *rank)
{
    if (syscall(SYS_getppid) != home_id) /* it died before this process could ask to die with it */
        syscall(SYS_exit_group, EXIT_FAILURE);
    /* Some systems let a process copy another's memory only with its leave. */
    prctl(PR_SET_PTRACER, (unsigned long)home_id);
    compute_join();
    rank_of_process = rank;
    baton_here = rank->place.rank;
    stack_guard(baton_here);
    for (;;)
        if (baton_await(0))
            baton_carry();
}

void processes_check_stack(void)
{
    if (!baton_can_move())
        message_fatal("%s, %s: the rank waits on a stack that its program has made\n"
                      "  only fibers can do that: --set rank.isolation=fiber",
                      rank_describe(rank_current), site_describe(rank_current->site));
}

bool processes_lack(const struct rank *rank, const void *begin, const void *end)
{
    return rank->place.rank != baton_here && !(common_holds(begin) && common_holds(end));
}

static bool copy_across(long call, const struct rank *rank, const void *far, const void *near,
                        size_t size)
{
    int error = errno;
    long copied = may_copy_across ? syscall(call, (long)rank_process_id(rank),
                                            &(struct iovec){(void *)near, size}, 1L,
                                            &(struct iovec){(void *)far, size}, 1L, 0L)
                                  : 0;
    if (copied < 0 && (errno == EPERM || errno == ENOSYS))
        may_copy_across = false;
    errno = error;
    return copied == (long)size;
}

bool rank_memory_fetch(const struct rank *rank, const void *address, void *to, size_t size)
{
    return copy_across(SYS_process_vm_readv, rank, address, to, size);
}

bool rank_memory_store(const struct rank *rank, void *address, const void *from, size_t size)
{
    return copy_across(SYS_process_vm_writev, rank, address, from, size);
}
