#include "preload/waits/visit.h"

#include "base/home.h"
#include "base/libraries.h"
#include "rank/runtime.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *arg);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

static PER_PROCESS long own_pid;

__attribute__((constructor)) void visit_note_process(void)
{
    own_pid = syscall(SYS_getpid);
}

bool visit_is_from_child(void)
{
    return syscall(SYS_getpid) != own_pid;
}

bool visit_is_for_rank(void)
{
    return called_by_program() && !visit_is_from_child();
}

/* While fprintf runs, glibc links a record on its stack into a list of the thread's, which longjmp
 * walks. A rank that blocks inside it must take that list along. */
static struct _pthread_cleanup_buffer *swap_cleanups(struct _pthread_cleanup_buffer *list)
{
    struct _pthread_cleanup_buffer top;
    _pthread_cleanup_push(&top, NULL, NULL);
    struct _pthread_cleanup_buffer *before = top.__prev;
    top.__prev = list;
    _pthread_cleanup_pop(&top, 0);
    return before;
}

struct visit visit_begin(const void *caller)
{
    struct visit visit = {.caller = caller, .timed = called_by_program()};
    visit.entered = rank_enter_simulator();
    visit.cleanups = swap_cleanups(NULL);
    return visit;
}

void visit_end(const struct visit *visit)
{
    swap_cleanups(visit->cleanups);
    if (visit->entered)
        rank_enter_program();
}

static bool is_in_library(const void *address, unsigned roles)
{
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 &&
           library_is(object.dlfo_link_map->l_name, roles);
}

bool visit_is_from_service(const void *caller)
{
    return is_in_library(caller, LIBRARY_SERVICE);
}

static bool is_outside_runtimes(const void *address)
{
    return !is_in_library(address, LIBRARY_OVER_FILES);
}

static site_id site_of(const void *caller)
{
    if (!caller)
        return engine.site;
    if (!is_outside_runtimes(caller) || rank_is_in_binding(caller))
        caller = rank_find_caller(caller, is_outside_runtimes);
    return site_of_address(caller);
}

void visit_settle(const struct visit *visit)
{
    if (visit->timed)
        rank_settle();
}

void visit_reach(const struct visit *visit)
{
    if (visit->timed)
        rank_reach_call(site_of(visit->caller));
}

void visit_spend(const struct visit *visit, struct posix_call call)
{
    if (!visit->timed)
        return;
    int error = errno;
    rank_settle();
    posix_io_perform(&call, site_of(visit->caller));
    errno = error;
}
