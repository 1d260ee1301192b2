/* Sockets that have a path. */
#include "overlay/supervisor/calls.h"

#include "overlay/tree/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Returns 0 if it has walked the call's address, and otherwise the call's answer. */
static long find_socket(struct trap *trap, enum walk_mode mode, struct spot *at)
{
    struct sockaddr_un address = {0};
    size_t size = (socklen_t)trap_argument(trap, 2);
    if (size > sizeof address ||
        !tracee_read(trap->tracee, trap_argument(trap, 1), &address, size) ||
        address.sun_family != AF_UNIX || !*address.sun_path)
        return TRAP_TO_KERNEL;
    g_autofree char *path = g_strndup(address.sun_path, sizeof address.sun_path);
    return -walk(trap->viewpoint, trap->tracee->id, AT_FDCWD, path, mode, at);
}

/* An address has little room, so the scratch folder is named by a descriptor of ours. */
static char *shorten(const char *host)
{
    static int scratch_fd = -1;
    if (scratch_owner(host) < 0)
        return g_strdup(host);
    if (scratch_fd < 0)
        scratch_fd = open(scratch_folder(), O_PATH);
    return g_strdup_printf("/proc/%d/fd/%d%s", getpid(), scratch_fd, strrchr(host, '/'));
}

static long redirect_socket(struct trap *trap, const char *host)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_autofree char *path = shorten(host);
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        return -ENAMETOOLONG;
    trap_set_argument(trap, 1, trap_push(trap, &address, sizeof address));
    trap_set_argument(trap, 2, sizeof address);
    return TRAP_TO_KERNEL;
}

long socket_bind(struct trap *trap)
{
    g_auto(spot) at = {0};
    long answer = find_socket(trap, WALK_NAME, &at);
    if (answer || at.file.original)
        return answer ? answer : -EADDRINUSE;
    if (!at.layer && !at.diverted)
        return TRAP_TO_KERNEL;
    g_autofree char *host = at.layer ? NULL : spot_host_path(&at);
    answer = at.layer ? names_prepare(trap, &at, &host) : 0;
    return answer ? answer : redirect_socket(trap, host);
}

long socket_connect(struct trap *trap)
{
    g_auto(spot) at = {0};
    long answer = find_socket(trap, WALK_FOLLOW, &at);
    if (answer || !at.file.original)
        return answer ? answer : -ENOENT;
    return at.diverted ? redirect_socket(trap, at.file.current) : TRAP_TO_KERNEL;
}
