#include "base/child.h"

#include "base/prefix.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
static const sigset_t *users_mask; /* while child_run has changed ours */

static void prepare(void *arg)
{
    sigprocmask(SIG_SETMASK, users_mask, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Some containers do not allow it. */
    if (((const struct child *)arg)->same_addresses)
        personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
}

bool child_start(const struct child *child, GPid *id, GError **error)
{
    g_auto(GStrv) command =
        WORDS_JOIN(WORDS(child->path ? child->path : child->words[0]), child->words);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_SEARCH_PATH |
                        (child->in ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);
    return g_spawn_async_with_fds(NULL, command, child->environment, flags, prepare, (void *)child,
                                  id, child->in ? child->in : -1, child->out ? child->out : -1,
                                  child->err ? child->err : -1, error);
}

bool child_run(struct child *child, int *status, GError **error)
{
    sigset_t awaited, first_mask;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        sigaddset(&awaited, passed_on[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &first_mask);
    users_mask = &first_mask;
    GPid id;
    int own_status = 0;
    bool started = child_start(child, &id, error);
    while (started && wait4(id, status ? status : &own_status, WNOHANG, &child->used) == 0) {
        siginfo_t info;
        /* A terminal signals the child itself. */
        if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(id, info.si_signo);
    }
    sigprocmask(SIG_SETMASK, g_steal_pointer(&users_mask), NULL);
    return started && g_spawn_check_wait_status(own_status, error);
}

char *child_output(char **words, char **environment, GError **error)
{
    g_autofree char *out = NULL, *err = NULL;
    int status;
    bool ran = g_spawn_sync(NULL, words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                            &status, error) &&
               (status == 0 || error_set(error, "%s", g_strstrip(err)));
    return ran ? g_strchomp(g_steal_pointer(&out)) : NULL;
}

char *child_farside(void)
{
    static char *path;
    return path ? path : (path = prefix_path(FARSIDE_BIN_DIR "/farside"));
}

int child_exit_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void child_prepend_path(char ***environment, const char *variable, const char *first)
{
    const char *rest = g_environ_getenv(*environment, variable);
    g_autofree char *value = g_strjoin(":", first, rest && *rest ? rest : NULL, NULL);
    *environment = g_environ_setenv(*environment, variable, value, TRUE);
}

void child_drop_path(const char *variable, const char *folder)
{
    if (!g_getenv(variable))
        return;
    g_auto(GStrv) folders = g_strsplit(g_getenv(variable), ":", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **each = folders; *each; each++)
        if (!g_str_equal(*each, folder))
            g_ptr_array_add(kept, *each);
    g_ptr_array_add(kept, NULL);
    g_autofree char *value = g_strjoinv(":", (char **)kept->pdata);
    g_setenv(variable, value, TRUE);
}

char *child_shared_file(const char *name)
{
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), memfd_create(name, MFD_CLOEXEC));
}
