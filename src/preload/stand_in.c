#include "preload/stand_in.h"

#include "base/message.h"
#include "engine/engine.h"
#include "overlay/overlay.h"
#include "preload/loader/launch.h"
#include "sim/seat.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORT_INTERVAL_NS = 20000000 };

static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static pid_t simulation;

/* A terminal signals the simulation itself. */
static void pass_on(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    if (info->si_code != SI_KERNEL)
        kill(simulation, number);
}

static void handle_signals(struct sigaction action)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++) {
        struct sigaction before;
        if (sigaction(passed_on[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(passed_on[i], &action, NULL);
    }
}

/* The engine goes on past the end, so that is read last. */
static sim_time read_progress(struct script_place place, sim_time known)
{
    sim_time now = known;
    process_vm_readv(simulation, &(struct iovec){&now, sizeof now}, 1,
                     &(struct iovec){&engine.now, sizeof now}, 1, 0);
    return MIN(now, *place.end);
}

static _Noreturn void end_likewise(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

/* The simulation may have more to do at the time that it has reached. */
static void report(struct script_place place, sim_time progress)
{
    if (overlay_advance_script(place.start + progress - 1) < 0)
        seat_abandon();
}

static _Noreturn void stand_in(struct script_place place, sigset_t mask)
{
    sigset_t child_ends;
    sigemptyset(&child_ends);
    sigaddset(&child_ends, SIGCHLD);
    sigaddset(&mask, SIGCHLD);
    handle_signals((struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO});
    sigprocmask(SIG_SETMASK, &mask, NULL);
    int status = 0;
    sim_time progress = 0;
    for (;;) {
        sigtimedwait(&child_ends, NULL, &(struct timespec){0, REPORT_INTERVAL_NS});
        if (waitpid(simulation, &status, WNOHANG) != 0)
            break;
        progress = read_progress(place, progress);
        report(place, progress);
    }
    handle_signals((struct sigaction){.sa_handler = SIG_DFL});
    overlay_advance_script(place.start + (*place.end == TIME_NEVER ? progress : *place.end));
    end_likewise(status);
}

struct script_place stand_in_begin(void)
{
    g_autofree char *commons = g_strdup(g_getenv(LAUNCH_COMMONS));
    g_unsetenv(LAUNCH_COMMONS);
    struct script_place place = {.start = overlay_advance_script(0)};
    if (place.start < 0)
        return place;
    seat_take(commons, place.start);
    report(place, 0);
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    sighandler_t on_child_end = signal(SIGCHLD, SIG_DFL);
    long own_id = syscall(SYS_getpid);
    place.end =
        mmap(NULL, sizeof *place.end, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (place.end != MAP_FAILED)
        *place.end = TIME_NEVER;
    if (place.end == MAP_FAILED || (simulation = fork()) < 0)
        message_fatal("cannot start the simulation: %s", g_strerror(errno));
    if (simulation > 0)
        stand_in(place, mask);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (syscall(SYS_getppid) != own_id)
        _exit(EXIT_FAILURE);
    signal(SIGCHLD, on_child_end);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return place;
}
