#include "overlay/supervisor/pace.h"

#include "overlay/supervisor/clocks.h"
#include "overlay/supervisor/family.h"
#include "overlay/supervisor/script.h"
#include "overlay/supervisor/time_calls.h"

#include <errno.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

enum {
    NANOSECONDS = 1000000000,
    NOTABLE_COMPUTING_NS = 1000000,
    SLICE_NS = 100000000, /* for which a child may run before it is asked what it has computed */
    LOOK_AGAIN_NS = 200000,
};

typedef void go_on_function(struct tracee *tracee, bool before_call);

static bool may_hold(const struct tracee *tracee)
{
    return family_includes(tracee->process) && !tracee->process->relative->blocks_rank;
}

static bool hold(struct tracee *tracee, enum tracee_hold how)
{
    tracee->hold = how;
    tracee->is_overdue = tracee->process->relative->has_news = false;
    family_remark(tracee->process, (struct deed){.kind = DEED_HELD});
    return true;
}

/* Between requests, the time of the last one is out of date. */
static bool needs_the_time(struct tracee *tracee)
{
    struct family *family = tracee->process->relative->family;
    struct trap trap;
    return (!family->asked ||
            family_brood(family, family->request.brood) != tracee->process->relative->brood) &&
           trap_begin(&trap, tracee) && time_calls_match(&trap);
}

/* The call may wake another process or read a clock, so that computing must be over first. */
bool pace_holds_before_call(struct tracee *tracee)
{
    const struct relative *relative = tracee->process->relative;
    if (!may_hold(tracee) || relative->stand_in.is_one)
        return false;
    if (!(relative->family->request.times_computing &&
          relative->unlogged.own >= NOTABLE_COMPUTING_NS) &&
        !needs_the_time(tracee))
        return false;
    family_add_computing(tracee->process);
    return hold(tracee, HOLD_BEFORE_CALL);
}

bool pace_holds(struct tracee *tracee)
{
    if (!may_hold(tracee) || tracee->awaited || tracee->intent.under_way)
        return false;
    if (tracee->is_overdue)
        family_add_computing(tracee->process);
    bool sleeps = tracee->intent.deed.kind == DEED_SLEEP;
    if (sleeps)
        tracee->intent.deed.offset = tracee->process->relative->family->request.now;
    return tracee->process->relative->has_news && hold(tracee, sleeps ? HOLD_ASLEEP : HOLD_PLAIN);
}

static void release(struct tracee *tracee, go_on_function *go_on)
{
    bool before_call = tracee->hold == HOLD_BEFORE_CALL;
    tracee->hold = HOLD_NONE;
    tracee->intent = (struct tracee_intent){0};
    go_on(tracee, before_call);
}

/* The call is not made: the watched process has let its time pass. */
static void end_sleep(struct tracee *tracee, long result)
{
    struct trap trap;
    if (!trap_begin(&trap, tracee))
        return;
    struct deed sleep = tracee->intent.deed;
    struct timespec left = clocks_timespec(sleep.offset + sleep.amount -
                                           tracee->process->relative->family->request.now);
    if (result != 0 && tracee->intent.time_left)
        trap_copy_out(&trap, tracee->intent.time_left, &left, sizeof left);
    trap_end(&trap, result);
}

static void release_process(const struct tracee_process *process, go_on_function *go_on)
{
    if (process && family_includes(process) && process->relative->began < 0)
        process->relative->began = process->relative->family->request.now;
    for (const GList *link = process ? process->threads.head : NULL; link; link = link->next) {
        struct tracee *tracee = link->data;
        if (tracee->hold == HOLD_ASLEEP && family_includes(process))
            end_sleep(tracee, 0);
        else if (tracee->hold == HOLD_ASLEEP && clocks_govern(process))
            tracee->hold = HOLD_BEFORE_CALL;
        if (tracee->hold)
            release(tracee, go_on);
    }
}

void pace_release_orphans(go_on_function *go_on)
{
    g_autoptr(GList) processes = g_hash_table_get_values(tracee_processes());
    for (const GList *link = processes; link; link = link->next)
        if (!family_includes(link->data))
            release_process(link->data, go_on);
}

static bool has_signal_to_take(const char *status)
{
    uint64_t harmless =
        1U << (SIGCHLD - 1) | 1U << (SIGURG - 1) | 1U << (SIGWINCH - 1) | 1U << (SIGCONT - 1);
    uint64_t pending =
        tracee_figure_in(status, "\nSigPnd:", 16) | tracee_figure_in(status, "\nShdPnd:", 16);
    uint64_t unheeded = tracee_figure_in(status, "\nSigBlk:", 16) |
                        tracee_figure_in(status, "\nSigIgn:", 16) |
                        (harmless & ~tracee_figure_in(status, "\nSigCgt:", 16));
    return pending & ~unheeded;
}

/* A thread says that it sleeps before it looks whether it need. */
static bool is_off_processor(const struct tracee *tracee)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", tracee->id), *call = NULL;
    return !g_file_get_contents(path, &call, NULL, NULL) || !g_str_has_prefix(call, "running");
}

/* A thread that is stopped or dead has more to tell us, unless we know of that. */
static bool is_at_rest(const struct tracee *tracee, char state)
{
    if (state == 't')
        return tracee->hold || tracee->is_suspended;
    if (state == 'Z')
        return tracee->id == tracee->process->id && tracee->process->threads.length > 1;
    return (state == 'S' || state == 'T' || (state == 'D' && tracee->is_in_vfork)) &&
           is_off_processor(tracee);
}

/* It goes by processor time, so that the host's load does not change the order of deeds. */
static bool has_run_for_long(const struct tracee_process *process)
{
    struct relative *relative = process->relative;
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process->id, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return false;
    int64_t now = used.tv_sec * NANOSECONDS + used.tv_nsec;
    if (relative->slice.asked != relative->family->asked)
        relative->slice = (struct slice){relative->family->asked, now};
    return now - relative->slice.began > SLICE_NS;
}

struct survey {
    bool is_restless;
    unsigned blocked;
    uint64_t switches; /* of those, off the processor */
};

static void survey_thread(struct survey *survey, struct tracee *tracee, go_on_function *go_on)
{
    static const char label[] = "\nState:\t";
    if (tracee->process->relative->stand_in.is_one && !tracee->hold && !tracee->is_suspended) {
        survey->is_restless |= !script_is_blocked(tracee->process);
        survey->blocked++;
        return;
    }
    g_autofree char *path = g_strdup_printf("/proc/%d/status", tracee->id), *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    if (!line || !is_at_rest(tracee, line[strlen(label)])) {
        survey->is_restless = true;
        if (!tracee->is_overdue && !tracee->hold && has_run_for_long(tracee->process))
            tracee->is_overdue = ptrace(PTRACE_INTERRUPT, tracee->id, NULL, NULL) == 0;
    } else if (tracee->hold == HOLD_ASLEEP && has_signal_to_take(status)) {
        survey->is_restless = true;
        family_remark(tracee->process, (struct deed){.kind = DEED_WAKE});
        end_sleep(tracee, -EINTR);
        release(tracee, go_on);
    } else if (!tracee->hold) {
        survey->blocked++;
        survey->switches += tracee_figure_in(status, "\nvoluntary_ctxt_switches:", 10);
    }
}

static struct survey survey_brood(const struct brood *brood, go_on_function *go_on)
{
    struct survey survey = {0};
    for (const GList *member = brood->members.head; member; member = member->next) {
        const struct tracee_process *process = member->data;
        for (const GList *link = process->threads.head; link; link = link->next)
            survey_thread(&survey, link->data, go_on);
    }
    return survey;
}

/* One look is not enough: a thread may be woken by another just after it is seen blocked. */
static bool has_settled(const struct brood *brood, go_on_function *go_on)
{
    struct survey first = survey_brood(brood, go_on);
    if (first.is_restless || first.blocked == 0)
        return !first.is_restless;
    struct survey second = survey_brood(brood, go_on);
    return !second.is_restless && second.switches == first.switches;
}

static void reply(struct family *family, GByteArray *log)
{
    uint64_t size = log->len;
    g_byte_array_prepend(log, (const void *)&size, sizeof size);
    G_GNUC_UNUSED ssize_t written = write(family->replies, log->data, log->len);
    g_byte_array_set_size(log, 0);
    family->asked = 0;
}

/* Returns whether a request is left without a reply, and no stop is sure to come. */
static bool serve(struct family *family, go_on_function *go_on)
{
    struct deed_request *request = &family->request;
    if (!family->asked && read(family->requests, request, sizeof *request) == sizeof *request) {
        family->asked = g_get_monotonic_time();
        if (request->kind == DEED_SETTLE)
            time_calls_expire(family_brood(family, request->brood));
        if (request->released) {
            release_process(
                g_hash_table_lookup(tracee_processes(), GINT_TO_POINTER(request->released)), go_on);
            return true;
        }
    }
    if (!family->asked)
        return false;
    struct brood *brood = family_brood(family, request->brood);
    g_autoptr(GByteArray) nothing = g_byte_array_new();
    if (request->kind != DEED_SETTLE) {
        reply(family, nothing);
    } else if (script_awaits_report(brood)) {
        return false;
    } else if (has_settled(brood, go_on)) {
        time_calls_report(brood);
        reply(family, brood->log);
    }
    return family->asked;
}

/* It is ready when a traced thread has stopped or ended. */
static int descriptor_for_stops(void)
{
    static int fd = -1;
    if (fd < 0) {
        sigset_t signals;
        sigemptyset(&signals);
        sigaddset(&signals, SIGCHLD);
        sigprocmask(SIG_BLOCK, &signals, NULL);
        fd = signalfd(-1, &signals, SFD_NONBLOCK);
        raise(SIGCHLD); /* for one that was lost before */
    }
    return fd;
}

/* What keeps a script's time is not the watched process, and may end before it. */
static void end_forsaken_families(go_on_function *go_on)
{
    for (const GList *link = family_list(), *next; link; link = next) {
        struct family *family = link->data;
        next = link->next;
        if (family->terms.is_script && poll(&(struct pollfd){family->replies, 0, 0}, 1, 0) > 0) {
            family_end(family);
            pace_release_orphans(go_on);
        }
    }
}

/* Nothing tells of a thread that blocks, so a brood that has not settled is looked at again. */
void pace_serve(go_on_function *go_on)
{
    g_autoptr(GArray) awaited = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    struct pollfd stops = {descriptor_for_stops(), POLLIN, 0};
    g_array_append_val(awaited, stops);
    sim_time longest = time_calls_expire_orphans();
    for (const GList *link = family_list(); link; link = link->next) {
        struct family *family = link->data;
        if (serve(family, go_on))
            longest = MIN(longest, LOOK_AGAIN_NS * TIME_NANOSECOND);
        g_array_append_vals(awaited, &(struct pollfd){family->requests, POLLIN, 0}, 1);
        if (family->terms.is_script)
            g_array_append_vals(awaited, &(struct pollfd){family->replies, 0, 0}, 1);
    }
    struct timespec timeout = clocks_timespec(longest);
    ppoll(&g_array_index(awaited, struct pollfd, 0), awaited->len,
          longest == TIME_NEVER ? NULL : &timeout, NULL);
    G_GNUC_UNUSED ssize_t taken =
        read(stops.fd, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
    end_forsaken_families(go_on);
}
