/* Starting children. */
#include "base/home.h"
#include "preload/posix/posix.h"
#include "preload/waits/pipe_owners.h"
#include "preload/waits/reap.h"
#include "preload/waits/visit.h"
#include "rank/children/children.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static PER_PROCESS GHashTable *piped; /* the ids of popen's children, by stream */

/* The child finds the files as they are at the rank's own time. */
static void before_start(enum deed_request_kind how, const void *caller)
{
    if (!visit_is_for_rank())
        return;
    int error = errno;
    posix_watch_streams();
    struct visit visit = visit_begin(caller);
    visit_reach(&visit);
    children_expect(how, engine.site);
    pipe_owners_hide_others();
    rank_release_core();
    visit_end(&visit);
    errno = error;
}

static int after_start(int result)
{
    if (!visit_is_for_rank())
        return result;
    int error = errno;
    struct visit visit = visit_begin(NULL);
    pipe_owners_show_others();
    rank_forget_computing(); /* a large simulator is slow to fork */
    children_catch_up();
    visit_end(&visit);
    errno = error;
    return result;
}

INTERPOSE pid_t fork(void)
{
    bool is_for_rank = visit_is_for_rank();
    before_start(DEED_EXPECT_FORK, CALLER);
    pid_t child = REAL(fork)();
    if (child == 0 && is_for_rank)
        pipe_owners_close_others();
    return after_start(child);
}

__attribute__((used)) void spawn_before_vfork(const void *caller);
__attribute__((used)) pid_t spawn_after_vfork(long result);

void spawn_before_vfork(const void *caller)
{
    before_start(DEED_EXPECT_SPAWN, caller);
}

pid_t spawn_after_vfork(long result)
{
    if (result < 0)
        errno = (int)-result;
    return after_start((pid_t)MAX(result, -1));
}

/* It returns twice on one stack, so its return address waits in a register. */
INTERPOSE __attribute__((naked)) pid_t vfork(void)
{
    __asm__("mov (%rsp), %rdi; push %rax; call spawn_before_vfork; pop %rax;"
            "pop %rdx; mov $" G_STRINGIFY(SYS_vfork) ", %eax; syscall; push %rdx;"
                                                     "mov %rax, %rdi; jmp spawn_after_vfork");
}

INTERPOSE int posix_spawn(pid_t *restrict id, const char *restrict path,
                          const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *restrict attributes, char *const words[restrict],
                          char *const environment[restrict])
{
    before_start(DEED_EXPECT_SPAWN, CALLER);
    return after_start(REAL(posix_spawn)(id, path, actions, attributes, words, environment));
}

INTERPOSE int posix_spawnp(pid_t *id, const char *name, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const words[],
                           char *const environment[])
{
    before_start(DEED_EXPECT_SPAWN, CALLER);
    return after_start(REAL(posix_spawnp)(id, name, actions, attributes, words, environment));
}

/* Returns an errno. */
static int start_shell(pid_t *child, const char *command, const sigset_t *mask, const void *caller)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    before_start(DEED_EXPECT_SPAWN, caller);
    int error =
        after_start(REAL(posix_spawn)(child, _PATH_BSHELL, NULL, &attributes,
                                      (char *[]){"sh", "-c", (char *)command, NULL}, environ));
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* libc's own would wait where no other rank can run. */
INTERPOSE int system(const char *command)
{
    enum { NO_SHELL = 127 };
    if (!command || !visit_is_for_rank())
        return REAL(system)(command);
    sigset_t child_ends, before;
    sigemptyset(&child_ends);
    sigaddset(&child_ends, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ends, &before);
    pid_t child;
    int status = W_EXITCODE(NO_SHELL, 0), error = start_shell(&child, command, &before, CALLER);
    if (error)
        errno = error;
    else if (TEMP_FAILURE_RETRY(reap_child(child, &status, 0, NULL, CALLER)) != child)
        status = -1;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

INTERPOSE FILE *popen(const char *command, const char *mode)
{
    if (!visit_is_for_rank())
        return REAL(popen)(command, mode);
    before_start(DEED_EXPECT_SPAWN, CALLER);
    FILE *stream = REAL(popen)(command, mode);
    after_start(0);
    if (!stream)
        return NULL;
    IN_SIMULATOR;
    posix_watch_streams_of_popen(stream);
    pipe_owners_note(fileno(stream));
    if (!piped)
        piped = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(piped, stream, GINT_TO_POINTER(children_youngest()));
    return stream;
}

/* The pipe is closed first, and libc's own wait then finds that the child has ended. */
INTERPOSE int pclose(FILE *stream)
{
    void *child;
    if (!visit_is_for_rank() || !piped || !g_hash_table_steal_extended(piped, stream, NULL, &child))
        return REAL(pclose)(stream);
    fflush(stream);
    int nothing = REAL(open)("/dev/null", O_RDWR | O_CLOEXEC);
    REAL(dup3)(nothing, fileno(stream), O_CLOEXEC);
    REAL(close)(nothing);
    reap_await_end(GPOINTER_TO_INT(child), CALLER);
    return REAL(pclose)(stream);
}

void posix_leave_children(void)
{
    if (!children_of(rank_current))
        return;
    rank_settle();
    pipe_owners_close_own();
    children_catch_up();
}
