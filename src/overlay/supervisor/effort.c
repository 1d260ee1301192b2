#include "overlay/supervisor/effort.h"

#include "overlay/supervisor/family.h"
#include "overlay/supervisor/loading.h"

#include <sys/syscall.h>

enum { SAMPLES = 32, OUTLIER = 8 };

/* What a stop costs the thread, as a moving mean of the calls that do next to nothing. */
static struct {
    int64_t samples, estimate;
} stop_cost;

static bool does_next_to_nothing(const struct tracee *tracee)
{
    static const uint64_t calls[] = {SYS_getpid,  SYS_getppid,      SYS_getuid,
                                     SYS_geteuid, SYS_getgid,       SYS_getegid,
                                     SYS_lseek,   SYS_rt_sigaction, SYS_rt_sigprocmask};
    for (size_t i = 0; tracee->intent.under_way && i < G_N_ELEMENTS(calls); i++)
        if (tracee->given.orig_rax == calls[i])
            return true;
    return false;
}

/* A rare long one is the host's doing. */
static void add_sample(int64_t nanoseconds)
{
    if (stop_cost.samples > 0)
        nanoseconds = MIN(nanoseconds, OUTLIER * MAX(stop_cost.estimate, 1000));
    stop_cost.samples = MIN(stop_cost.samples + 1, SAMPLES);
    stop_cost.estimate += (nanoseconds - stop_cost.estimate) / stop_cost.samples;
}

static int64_t nanoseconds_of(struct timeval time)
{
    return (time.tv_sec * G_USEC_PER_SEC + time.tv_usec) * 1000;
}

/* In a wait the kernel adds the time of the child, which has its own account. Only the sum of its
 * two figures is exact, but what other threads compute during a call is in the first. */
void effort_note_stop(const struct tracee *tracee, const struct rusage *used)
{
    struct relative *relative = tracee->process->relative;
    if (!relative)
        return;
    int64_t user = nanoseconds_of(used->ru_utime), all = user + nanoseconds_of(used->ru_stime);
    int64_t spent = MAX(all - relative->used.all, 0), beside = MAX(user - relative->used.user, 0);
    relative->used = (struct processor_time){user, all};
    bool is_alone = tracee->process->threads.length == 1;
    bool is_in_call = tracee->intent.under_way;
    uint64_t call = tracee->given.orig_rax;
    if (is_alone && does_next_to_nothing(tracee))
        add_sample(spent);
    if (tracee->borrowed || (is_in_call && (call == SYS_wait4 || call == SYS_waitid)))
        return;
    relative->unlogged.all += spent;
    if (tracee->process->loading.address || relative->is_excused)
        return;
    spent -= stop_cost.estimate;
    int64_t in_call = !is_in_call ? 0 : is_alone ? spent : spent - beside;
    relative->in_call += in_call;
    relative->unlogged.own += spent - in_call;
}

void effort_end_call(const struct tracee *tracee)
{
    struct relative *relative = tracee->process->relative;
    if (relative && !tracee->process->loading.address)
        relative->unlogged.own += relative->in_call;
    if (relative)
        relative->in_call = 0;
}

void effort_end_loading(const struct tracee *tracee)
{
    struct relative *relative = tracee->process->relative;
    if (family_includes(tracee->process) && relative->family->request.times_computing)
        relative->unlogged.own += loading_cost(tracee);
}
