/* Each rank's process id and host name. */
#include "preload/loader/interpose.h"
#include "preload/waits/pipes.h"
#include "preload/waits/vigil.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Above every id that Linux gives, so that no signal meant for a rank reaches another process. */
enum { FIRST_RANK_PID = (1 << 22) + 1 };

/* Real ones would keep two runs from giving the same bytes. */
static bool ids_are_made_up(void)
{
    return called_by_rank() &&
           (!ranks_are_processes || ranks_settings()->compute_mode == COMPUTE_OFF);
}

INTERPOSE pid_t getpid(void)
{
    return ids_are_made_up() ? FIRST_RANK_PID + rank_of_thread()->place.rank : REAL(getpid)();
}

static bool is_gone(void *pid)
{
    return REAL(kill)(*(pid_t *)pid, 0) != 0;
}

/* It may be a child, which takes the signal at the rank's own time. */
static int signal_process(pid_t pid, int number)
{
    if (number == 0 && vigil_is_needed())
        vigil_glance((struct vigil){is_gone, .arg = &pid});
    pipes_before_news();
    int result = REAL(kill)(pid, number);
    return number == 0 ? result : (int)pipes_after_news(result);
}

INTERPOSE int killpg(pid_t group, int number)
{
    return group < 0 ? REAL(killpg)(group, number) : signal_process(-group, number);
}

INTERPOSE int kill(pid_t pid, int number)
{
    if (!ids_are_made_up() || pid < FIRST_RANK_PID || pid - FIRST_RANK_PID >= ranks_count())
        return signal_process(pid, number);
    if (pid == getpid())
        return raise(number);
    bool ended = rank_at(pid - FIRST_RANK_PID)->ended;
    if (number == 0 && !ended)
        return 0;
    if (ranks_are_processes && !ended)
        return REAL(kill)(rank_process_id(rank_at(pid - FIRST_RANK_PID)), number);
    errno = ended ? ESRCH : EPERM;
    return -1;
}

INTERPOSE int gethostname(char *name, size_t size)
{
    if (!called_by_rank())
        return REAL(gethostname)(name, size);
    if (g_strlcpy(name, rank_host(rank_of_thread())->name, size) < size)
        return 0;
    errno = ENAMETOOLONG;
    return -1;
}

/* What _FORTIFY_SOURCE makes of gethostname */
INTERPOSE int __gethostname_chk(char *name, size_t size, size_t capacity)
{
    return gethostname(name, MIN(size, capacity));
}

INTERPOSE int uname(struct utsname *names)
{
    int result = REAL(uname)(names);
    if (result == 0 && called_by_rank())
        g_strlcpy(names->nodename, rank_host(rank_of_thread())->name, sizeof names->nodename);
    return result;
}
