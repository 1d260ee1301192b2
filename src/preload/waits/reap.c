/* The kernel takes the children of all ranks for one process's, so each is asked for
 * by its id. */
#include "preload/waits/reap.h"

#include "preload/waits/threads.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"
#include "rank/children/children.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

struct search {
    const struct rank *rank;
    idtype_t kind;
    pid_t id;
    int options; /* of waitid */
    pid_t found;
};

static bool is_wanted(const struct search *search, pid_t child)
{
    if (search->kind == P_PGID)
        return getpgid(child) == (search->id ? search->id : getpgrp());
    return search->kind == P_ALL || (search->kind == P_PID && child == search->id);
}

static bool wants_own_child(const struct search *search)
{
    const GQueue *own = children_unreaped(search->rank);
    for (const GList *link = own ? own->head : NULL; link; link = link->next)
        if (is_wanted(search, GPOINTER_TO_INT(link->data)))
            return true;
    return false;
}

/* A child that is gone, as SIGCHLD is ignored, is found too. */
static bool find_changed(void *arg)
{
    struct search *search = arg;
    for (const GList *link = children_unreaped(search->rank)->head; link; link = link->next) {
        siginfo_t change = {0};
        search->found = GPOINTER_TO_INT(link->data);
        if (is_wanted(search, search->found) &&
            (REAL(waitid)(P_PID, (id_t)search->found, &change,
                          search->options | WNOHANG | WNOWAIT) != 0 ||
             change.si_pid))
            return true;
    }
    search->found = 0;
    return !wants_own_child(search); /* a handler has reaped it */
}

static bool is_gone(pid_t child)
{
    return REAL(waitid)(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0;
}

/* It takes no time now, and makes a replay on a slower machine wait. */
static void forget(pid_t child, const void *caller)
{
    struct visit visit = visit_begin(caller);
    visit_spend(&visit, children_forget(child));
    visit_end(&visit);
}

enum { LEFT_TO_KERNEL = -2 };

/* Returns a child of which the kernel can tell at once; 0 or -1 as waitpid does; or LEFT_TO_KERNEL.
 */
static pid_t choose_child(struct search search, const void *caller)
{
    if (!visit_is_for_rank())
        return LEFT_TO_KERNEL;
    search.rank = rank_current;
    while (wants_own_child(&search)) {
        struct vigil vigil = {find_changed, &search, TIME_NEVER, caller, .restarts = true};
        if (search.options & WNOHANG && !vigil_glance(vigil))
            return 0;
        if (!(search.options & WNOHANG) && vigil_keep(vigil) == VIGIL_INTERRUPTED)
            return errno = EINTR, -1;
        if (search.found && !is_gone(search.found))
            return search.found;
        if (search.found)
            forget(search.found, caller);
    }
    if (search.kind != P_PID && search.kind != P_PIDFD && children_are_unreaped() &&
        !threads_exist())
        return errno = ECHILD, -1;
    return LEFT_TO_KERNEL;
}

static void forget_if_reaped(pid_t child, const void *caller)
{
    int error = errno;
    if (is_gone(child))
        forget(child, caller);
    errno = error;
}

pid_t reap_child(pid_t wanted, int *status, int options, struct rusage *used, const void *caller)
{
    idtype_t kind = wanted > 0 ? P_PID : wanted == -1 ? P_ALL : P_PGID;
    pid_t child = choose_child(
        (struct search){NULL, kind, ABS(wanted), .options = options | WEXITED}, caller);
    if (child == LEFT_TO_KERNEL)
        return OFF_THE_CLOCK(REAL(wait4)(wanted, status, options, used));
    if (child <= 0)
        return child;
    pid_t found = REAL(wait4)(child, status, options, used);
    forget_if_reaped(child, caller);
    return found;
}

void reap_await_end(pid_t child, const void *caller)
{
    struct search search = {.kind = P_PID, child, WEXITED};
    if (TEMP_FAILURE_RETRY(choose_child(search, caller)) == child)
        forget(child, caller);
}

INTERPOSE pid_t wait(int *status)
{
    return reap_child(-1, status, 0, NULL, CALLER);
}

INTERPOSE pid_t waitpid(pid_t child, int *status, int options)
{
    return reap_child(child, status, options, NULL, CALLER);
}

INTERPOSE pid_t wait3(int *status, int options, struct rusage *used)
{
    return reap_child(-1, status, options, used, CALLER);
}

INTERPOSE pid_t wait4(pid_t child, int *status, int options, struct rusage *used)
{
    return reap_child(child, status, options, used, CALLER);
}

INTERPOSE int waitid(idtype_t kind, id_t id, siginfo_t *found, int options)
{
    pid_t child = choose_child((struct search){NULL, kind, (pid_t)id, .options = options}, CALLER);
    if (child == LEFT_TO_KERNEL)
        return REAL(waitid)(kind, id, found, options);
    if (child == 0 && found)
        *found = (siginfo_t){0};
    if (child <= 0)
        return child;
    int result = REAL(waitid)(P_PID, (id_t)child, found, options);
    forget_if_reaped(child, CALLER);
    return result;
}
