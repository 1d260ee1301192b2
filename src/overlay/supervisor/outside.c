#include "overlay/supervisor/outside.h"

#include "overlay/supervisor/family.h"

#include <poll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum { ARGUMENTS = 6 };

static bool leads_outside(const struct tracee *tracee, int fd)
{
    static const char *const inner[] = {"anon_inode:[eventfd]", "anon_inode:[timerfd]",
                                        "anon_inode:[signalfd]", "anon_inode:[pidfd]", NULL};
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", tracee->id, fd);
    g_autofree char *link = g_file_read_link(path, NULL);
    struct stat file;
    if (!link || g_strv_contains(inner, link))
        return false;
    return !g_str_has_prefix(link, "pipe:") || stat(path, &file) != 0 ||
           family_shares_stream(tracee->process, &file);
}

static bool polls_outside(struct tracee *tracee, uint64_t address, uint64_t count)
{
    struct pollfd each;
    for (uint64_t i = 0; i < (uint32_t)count; i++)
        if (!tracee_read(tracee, address + i * sizeof each, &each, sizeof each) ||
            leads_outside(tracee, each.fd))
            return true;
    return false;
}

static bool selects_outside(struct tracee *tracee, uint64_t address, int count)
{
    size_t size = ((size_t)count + CHAR_BIT - 1) / CHAR_BIT;
    g_autofree uint8_t *set = g_malloc0(size);
    if (address && !tracee_read(tracee, address, set, size))
        return true;
    for (int fd = 0; fd < count; fd++)
        if (set[fd / CHAR_BIT] >> fd % CHAR_BIT & 1 && leads_outside(tracee, fd))
            return true;
    return false;
}

static bool watches_outside(const struct tracee *tracee, int epoll)
{
    static const char label[] = "\ntfd:";
    g_autofree char *path = g_strdup_printf("/proc/%d/fdinfo/%d", tracee->id, epoll), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return true;
    for (const char *line = text; (line = strstr(line, label)); line++)
        if (leads_outside(tracee, (int)tracee_figure_in(line, label, 10)))
            return true;
    return false;
}

static bool call_awaits_outside(struct tracee *tracee, long number, const uint64_t *word)
{
    switch (number) {
    case SYS_wait4:
    case SYS_waitid:
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_futex:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
        return false;
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
        return leads_outside(tracee, (int)word[0]);
    case SYS_poll:
    case SYS_ppoll:
        return polls_outside(tracee, word[0], word[1]);
    case SYS_select:
    case SYS_pselect6:
        return selects_outside(tracee, word[1], (int)word[0]) ||
               selects_outside(tracee, word[2], (int)word[0]) ||
               selects_outside(tracee, word[3], (int)word[0]);
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
        return watches_outside(tracee, (int)word[0]);
    default:
        return true;
    }
}

static bool thread_awaits_outside(struct tracee *tracee)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", tracee->id), *call = NULL;
    if (tracee->hold || tracee->is_suspended || !g_file_get_contents(path, &call, NULL, NULL))
        return false;
    char *rest;
    long number = strtol(call, &rest, 10);
    uint64_t word[ARGUMENTS];
    for (int i = 0; i < ARGUMENTS; i++)
        word[i] = strtoull(rest, &rest, 16);
    return number >= 0 && call_awaits_outside(tracee, number, word);
}

enum deed_outside outside_awaited(const struct tracee_process *process)
{
    const struct family *family = process->relative->family;
    for (const GList *link = process->threads.head; link; link = link->next)
        if (thread_awaits_outside(link->data))
            return family->has_used_network ? OUTSIDE_NETWORK : OUTSIDE_SOMETHING;
    return family->has_used_network || family->has_let_one_go ? OUTSIDE_SOMETHING : OUTSIDE_NOTHING;
}

void outside_note_connect(const struct trap *trap)
{
    sa_family_t kind;
    if (tracee_read(trap->tracee, trap_argument(trap, 1), &kind, sizeof kind) &&
        (kind == AF_INET || kind == AF_INET6))
        trap->tracee->process->relative->family->has_used_network = true;
}
