#include "overlay/overlay.h"

#include "base/message.h"
#include "base/prefix.h"
#include "overlay/request.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

const struct overlay_mounts *volatile overlay_node;

static int ask(enum overlay_request request, const volatile void *argument, char *reply)
{
    return prctl(OVERLAY_PRCTL, (unsigned long)request, argument, reply, 0UL);
}

static bool ask_and_tell(enum overlay_request request, GError **error)
{
    g_autofree char *reply = g_malloc0(OVERLAY_REPLY_SIZE);
    if (ask(request, NULL, reply) != 0)
        return !*reply || error_set(error, "%s", reply);
    if (*reply)
        message_print("%s", reply);
    return true;
}

enum overlay_kind overlay_kind(void)
{
    int kind = ask(OVERLAY_ASK_KIND, NULL, NULL);
    return kind < 0 ? OVERLAY_NONE : (enum overlay_kind)kind;
}

/* The supervisor is no child of ours, so that no wait() of the program's finds it. It attaches when
 * its standard input ends. */
static bool start_supervisor(char *terms, struct overlay_greeting *greeting, GError **error)
{
    g_autofree char *path = prefix_path(OVERLAY_SUPERVISOR);
    g_autofree char *own_id = g_strdup_printf("%d", gettid());
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    GPid supervisor;
    int go, out;
    if (!g_spawn_async_with_pipes(NULL, (char *[]){path, own_id, terms, NULL}, environment,
                                  G_SPAWN_CLOEXEC_PIPES, NULL, NULL, &supervisor, &go, &out, NULL,
                                  error))
        return false;
    prctl(PR_SET_PTRACER, (unsigned long)supervisor);
    close(go);
    FILE *stream = fdopen(out, "r");
    bool greeted = fread(greeting, sizeof *greeting, 1, stream) == 1;
    fclose(stream);
    return greeted || error_set(error, "%s did not start; build or install Farside again", path);
}

bool overlay_enter(const struct overlay_options *options, GError **error)
{
    if (overlay_kind() != OVERLAY_NONE)
        return error_set(error,
                         "cannot make a view of the files inside another; start this "
                         "command by itself, and not from a simulated program or its script");
    struct overlay_greeting greeting;
    if (!start_supervisor(NULL, &greeting, error))
        return false;
    if (greeting.error)
        return error_set(error,
                         "cannot make a view of the files: ptrace: %s\n  the view cannot be used "
                         "under a debugger or strace, nor where the system forbids ptrace",
                         g_strerror(greeting.error));
    /* Without the flag, older kernels slow a filtered process down, and so its computing. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0 ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                &(struct sock_fprog){greeting.filter.length, greeting.filter.code}) != 0 ||
        ask(OVERLAY_START, options, NULL) != 0)
        return error_set(error, "cannot make a view of the files: seccomp: %s", g_strerror(errno));
    return true;
}

bool overlay_leave(GError **error)
{
    return ask_and_tell(OVERLAY_LEAVE, error);
}

void overlay_keep(const char *path)
{
    ask(OVERLAY_KEEP, path, NULL);
}

int64_t overlay_first_loss(int fd, int64_t offset)
{
    volatile struct overlay_loss loss = {fd, offset};
    ask(OVERLAY_LOSS, &loss, NULL);
    return loss.offset;
}

bool overlay_split_nodes(GError **error)
{
    return ask(OVERLAY_SPLIT, &overlay_node, NULL) == 0 ||
           error_set(error, "a rank of a simulation with node-local disks has started another; run "
                            "one after the other");
}

bool overlay_join_nodes(GError **error)
{
    return ask_and_tell(OVERLAY_JOIN, error);
}

bool overlay_watch_children(int terms, GError **error)
{
    struct overlay_greeting greeting = {0};
    g_autofree char *number = g_strdup_printf("%d", terms);
    if (terms < 0)
        greeting.error = errno;
    else if (overlay_kind() != OVERLAY_NONE)
        greeting.error = ask(OVERLAY_WATCH, GINT_TO_POINTER(terms), NULL) == 0 ? 0 : errno;
    else if (!start_supervisor(number, &greeting, error))
        return false;
    return !greeting.error || error_set(error, "ptrace: %s", g_strerror(greeting.error));
}

int64_t overlay_advance_script(int64_t until)
{
    volatile struct overlay_advance advance = {until, -1};
    ask(OVERLAY_ADVANCE, &advance, NULL);
    return advance.began;
}

void overlay_take_journal(int fd)
{
    ask(OVERLAY_RESTART, GINT_TO_POINTER(fd), NULL);
}

void overlay_excuse(bool is_excused)
{
    int error = errno;
    ask(OVERLAY_EXCUSE, GINT_TO_POINTER(is_excused), NULL);
    errno = error;
}

void overlay_leave_script(void)
{
    ask(OVERLAY_LET_GO, NULL, NULL);
}

bool overlay_is_lack_of_room(int error)
{
    return error == ENOSPC || error == EDQUOT || error == EFBIG;
}
