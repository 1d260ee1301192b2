/* farside-overlay THREAD [TERMS]: the supervisor of a view. It traces that thread and all that it
 * starts, and ends with the last of them. With a descriptor of deeds.h's terms there is no view: it
 * only watches the thread's children; their filters need it to the last. overlay.c starts it. */
#include "overlay/supervisor/calls.h"
#include "overlay/supervisor/clocks.h"
#include "overlay/supervisor/effort.h"
#include "overlay/supervisor/family.h"
#include "overlay/supervisor/loading.h"
#include "overlay/supervisor/pace.h"
#include "overlay/supervisor/readers.h"
#include "overlay/supervisor/script.h"
#include "overlay/supervisor/state.h"
#include "overlay/supervisor/time_calls.h"
#include "overlay/supervisor/timeouts.h"
#include "overlay/supervisor/timers.h"
#include "overlay/supervisor/vdso.h"
#include "overlay/supervisor/witness.h"

#include "overlay/host_file.h"

#include <errno.h>
#include <linux/audit.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SYSCALL_STOP = SIGTRAP | 0x80 };

static GQueue trapped; /* the ids of threads whose calls are yet to be handled */
static bool has_view;

static bool stops_at_every_call(const struct tracee *tracee)
{
    return (family_includes(tracee->process) || clocks_govern(tracee->process)) &&
           tracee->process->sieve != SIEVE_SET && !tracee->process->loading.address;
}

static void resume(struct tracee *tracee, int signal_number)
{
    if (!signal_number && pace_holds(tracee))
        return;
    if (tracee->process->is_let_go && !has_view) {
        ptrace(PTRACE_DETACH, tracee->id, NULL, GINT_TO_POINTER(signal_number));
        tracee_remove(tracee);
        return;
    }
    bool stops = tracee->awaited || tracee->intent.under_way || readers_have_work(tracee) ||
                 stops_at_every_call(tracee);
    ptrace(stops ? PTRACE_SYSCALL : PTRACE_CONT, tracee->id, NULL, GINT_TO_POINTER(signal_number));
}

/* Returns false if the view is to have no part in the call. */
static bool witness(struct tracee *tracee)
{
    if (family_scripts(tracee->process) && !script_call_begins(tracee))
        return true;
    return !time_calls_begin(tracee) &&
           (!family_includes(tracee->process) || witness_call_begins(tracee));
}

/* The view's filter may have stopped it, a child's sieve, or a filter of the program's own. */
static void handle_call(struct tracee *tracee)
{
    struct trap trap;
    bool is_sieved = tracee->process->sieve == SIEVE_SET;
    if (is_sieved && pace_holds_before_call(tracee))
        return;
    if ((!is_sieved || witness(tracee)) && has_view && trap_begin(&trap, tracee) &&
        (trap.row = calls_match(&trap)))
        trap_end(&trap, trap.row->handle(&trap));
    resume(tracee, 0);
}

/* For one that stops at every call. A script gets no sieve, as its MPI programs could not shed it.
 * Returns whether the thread is held. */
static bool enter_call(struct tracee *tracee)
{
    struct tracee_process *process = tracee->process;
    if (family_includes(process) && !family_scripts(process) && process->sieve != SIEVE_REFUSED)
        witness_set_sieve(tracee);
    else if (pace_holds_before_call(tracee))
        return true;
    else
        witness(tracee);
    return false;
}

static void handle_waiting_calls(void)
{
    while (trapped.length > 0 && !names_are_pending()) {
        struct tracee *tracee = tracee_find(GPOINTER_TO_INT(g_queue_pop_head(&trapped)));
        if (tracee)
            handle_call(tracee);
    }
}

static void go_on(struct tracee *tracee, bool before_call)
{
    if (before_call && tracee->process->sieve == SIEVE_SET)
        g_queue_push_tail(&trapped, GINT_TO_POINTER(tracee->id));
    else if (!before_call || !enter_call(tracee))
        resume(tracee, 0);
    handle_waiting_calls();
}

/* Returns whether the thread is held. */
static bool on_syscall_stop(struct tracee *tracee)
{
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->id, sizeof info, &info);
    bool is_watched = family_includes(tracee->process) && info.arch == AUDIT_ARCH_X86_64;
    if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
        if (readers_have_work(tracee))
            readers_work(tracee);
        return info.arch == AUDIT_ARCH_X86_64 && !tracee->borrowed && stops_at_every_call(tracee) &&
               enter_call(tracee);
    }
    if (info.op == PTRACE_SYSCALL_INFO_EXIT) {
        long result = tracee->awaited ? trap_finish(tracee, info.exit.rval) : info.exit.rval;
        if (is_watched && family_scripts(tracee->process))
            script_call_ends(tracee, result);
        if (is_watched)
            witness_call_ends(tracee, result);
        effort_end_call(tracee);
        tracee->intent.under_way = false;
    }
    return false;
}

static pid_t event_message(const struct tracee *tracee)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, tracee->id, NULL, &message);
    return (pid_t)message;
}

/* The child may have run to its end already. */
static void on_birth(pid_t child)
{
    if (tracee_figure(child, "status", "TracerPid") == getpid())
        tracee_adopt(child);
}

static void on_exec(struct tracee *tracee)
{
    tracee_after_exec(tracee, event_message(tracee));
    if (clocks_govern(tracee->process)) {
        timers_note_exec(tracee->process);
        vdso_divert(tracee);
    }
    if (family_scripts(tracee->process))
        loading_begin(tracee);
}

static void on_stop(struct tracee *tracee, int status)
{
    int event = status >> 16, signal_number = WSTOPSIG(status);
    tracee->is_in_vfork = event == PTRACE_EVENT_VFORK;
    tracee->is_suspended = event == PTRACE_EVENT_STOP && signal_number != SIGTRAP;
    if (event == PTRACE_EVENT_SECCOMP && !tracee->borrowed) {
        g_queue_push_tail(&trapped, GINT_TO_POINTER(tracee->id));
        return;
    }
    if (tracee->is_suspended) {
        ptrace(PTRACE_LISTEN, tracee->id, NULL, NULL);
        return;
    }
    if (!event && signal_number == SIGTRAP && loading_end(tracee)) {
        effort_end_loading(tracee);
        resume(tracee, 0);
        return;
    }
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE)
        on_birth(event_message(tracee));
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(tracee);
    else if (signal_number == SYSCALL_STOP && on_syscall_stop(tracee))
        return;
    else if (!event && signal_number != SYSCALL_STOP)
        timeouts_note_signal(tracee, signal_number);
    resume(tracee, event || signal_number == SYSCALL_STOP ? 0 : signal_number);
}

static void on_end(struct tracee_process *process, const siginfo_t *how)
{
    bool was_watched = process->relative && !process->relative->brood;
    family_note_end(process, how);
    state_process_ends(process);
    if (was_watched)
        pace_release_orphans(go_on);
}

/* A parent hears of its child's end only after we have, so the files are in place by then. */
static bool serve_next(void)
{
    siginfo_t next = {0};
    struct rusage used;
    int options =
        WEXITED | WSTOPPED | WNOWAIT | __WALL | (family_list() || family_orphans() ? WNOHANG : 0);
    if (syscall(SYS_waitid, P_ALL, 0, &next, options, &used) != 0)
        return errno == EINTR;
    if (!next.si_pid) {
        pace_serve(go_on);
        return true;
    }
    struct tracee *tracee = tracee_find(next.si_pid);
    if (tracee)
        effort_note_stop(tracee, &used);
    if (tracee && next.si_code != CLD_TRAPPED && tracee->id == tracee->process->id)
        on_end(tracee->process, &next);
    int status;
    if (waitpid(next.si_pid, &status, WNOHANG | __WALL) <= 0)
        return true;
    if (WIFSTOPPED(status))
        on_stop(tracee_adopt(next.si_pid), status);
    else if (tracee)
        tracee_remove(tracee);
    handle_waiting_calls();
    return true;
}

/* Whatever ends the run must leave us time to end the view. */
static void stand_apart(void)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGUSR1, SIGUSR2, SIGXFSZ};
    setsid();
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    host_descriptor_limit();
}

static bool attach(pid_t maker, int terms)
{
    static struct overlay_greeting greeting;
    long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK |
                   PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                   (terms < 0 ? PTRACE_O_EXITKILL : 0);
    getchar();
    greeting.error = ptrace(PTRACE_SEIZE, maker, NULL, options) == 0 ? 0 : errno;
    state_init(terms < 0 ? maker : 0);
    struct tracee *first = tracee_adopt(maker);
    if (terms >= 0 && !greeting.error)
        greeting.error = family_watch(first->process, terms);
    calls_make_filter(&greeting.filter);
    fwrite(&greeting, sizeof greeting, 1, stdout);
    /* Whoever reads the run's output must see it end with the run. */
    return freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr) &&
           chdir("/") == 0 && !greeting.error;
}

int main(int argc, char **argv)
{
    pid_t maker = argc == 2 || argc == 3 ? (pid_t)strtol(argv[1], NULL, 10) : 0;
    if (maker <= 0) {
        fputs("farside-overlay is a part of Farside, and is not started by hand\n", stderr);
        return EXIT_FAILURE;
    }
    stand_apart();
    int terms = argc == 3 ? (int)strtol(argv[2], NULL, 10) : -1;
    has_view = terms < 0;
    if (!attach(maker, terms))
        return EXIT_FAILURE;
    while (serve_next())
        continue;
    state_clear();
    return EXIT_SUCCESS;
}
