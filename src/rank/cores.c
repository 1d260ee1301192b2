#include "rank/cores.h"

#include "rank/baton.h"
#include "rank/measure/host.h"
#include "rank/runtime.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ANY_CORE = -1 };

/* Now and then Linux may choose, so that runs side by side come to different cores. */
enum { CHOICE_NS = 100000000 };

static cpu_set_t allowed;
static int *bound_to; /* by process; home's is at -1 */
static long home_id;

void cores_init(int ranks)
{
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    home_id = syscall(SYS_getpid);
    /* Or a process that is woken would push aside the waker, which is about to sleep anyway. */
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    bound_to = g_new(int, (size_t)ranks + 1) + 1;
    for (int process = PROCESS_HOME; process < ranks; process++)
        bound_to[process] = ANY_CORE;
}

int cores_count(void)
{
    return MAX(CPU_COUNT(&allowed), 1);
}

static void bind(int process, int core)
{
    if (!bound_to || bound_to[process] == core || cores_count() == 1)
        return;
    cpu_set_t one = {0};
    if (core != ANY_CORE)
        CPU_SET((size_t)core, &one);
    int error = errno;
    syscall(SYS_sched_setaffinity,
            process == PROCESS_HOME ? home_id : (long)rank_process_id(rank_at(process)), sizeof one,
            core == ANY_CORE ? &allowed : &one);
    errno = error;
    bound_to[process] = core;
}

void cores_bring_here(int process)
{
    static int64_t next_choice;
    int64_t now = host_nanoseconds(CLOCK_MONOTONIC_COARSE);
    bool may_choose = now >= next_choice;
    if (may_choose)
        next_choice = now + CHOICE_NS;
    bind(process, may_choose ? ANY_CORE : sched_getcpu());
}

void cores_release(int process)
{
    bind(process, ANY_CORE);
}
