#include "launch/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static void prepare_child(void *first_mask)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Datatypes may hold addresses, and traces must repeat. Some containers do not allow it. */
    personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    sigprocmask(SIG_SETMASK, first_mask, NULL);
}

bool child_run(const char *path, char **words, char **environment, int *status, GError **error)
{
    sigset_t awaited, first_mask;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        sigaddset(&awaited, passed_on[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &first_mask);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, path);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_FILE_AND_ARGV_ZERO |
                        G_SPAWN_SEARCH_PATH;
    GPid child;
    bool started =
        g_spawn_async(NULL, command, environment, flags, prepare_child, &first_mask, &child, error);
    while (started && waitpid(child, status, WNOHANG) == 0) {
        siginfo_t info;
        /* A terminal signals the child itself. */
        if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
    return started;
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
