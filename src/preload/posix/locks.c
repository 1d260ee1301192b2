/* File locks. Ranks share one process, so a lock must belong to the open file to exclude anybody,
 * and the host must never wait for one. */
#include "event/rank.h"
#include "overlay/host_file.h"
#include "preload/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static GHashTable *waiting; /* the model's path of a file, to a GQueue of ranks */

static GQueue *waiting_for(const char *path)
{
    if (!waiting)
        waiting = g_hash_table_new(g_str_hash, g_str_equal);
    GQueue *ranks = g_hash_table_lookup(waiting, path);
    if (!ranks)
        g_hash_table_insert(waiting, g_strdup(path), ranks = g_queue_new());
    return ranks;
}

void locks_may_be_free(const struct opening *opening)
{
    GQueue *ranks = waiting ? g_hash_table_lookup(waiting, opening->paths.modelled) : NULL;
    for (const GList *link = ranks ? ranks->head : NULL; link; link = link->next)
        posix_io_end_pause(link->data);
}

static void spend_request(const struct visit *visit, const struct opening *opening)
{
    visit_spend(visit, (struct posix_call){POSIX_STAT, .path = opening->paths.modelled});
}

static int try_lock(int fd, struct flock *range, int operation)
{
    int host = descriptor_on_host(fd);
    return range ? REAL(fcntl)(host, F_OFD_SETLK, range) : REAL(flock)(host, operation | LOCK_NB);
}

/* A rank that lets go says so. Any other process is looked for at growing intervals. */
static int await_lock(int fd, struct flock *range, int operation)
{
    GQueue *ranks = waiting_for(descriptor_find(fd)->opening->paths.modelled);
    GList link = {.data = rank_current};
    sim_time began = engine_now();
    int result;
    g_queue_push_tail_link(ranks, &link);
    while ((result = try_lock(fd, range, operation)) != 0 && errno == EAGAIN)
        posix_io_pause(engine_now() + MAX(engine_now() - began, TIME_MILLISECOND));
    g_queue_unlink(ranks, &link);
    if (engine_now() > began)
        burst_event_emit(&(struct burst_event){.rank = rank_current->place.rank,
                                               .kind = BURST_SLEEP,
                                               .start = began,
                                               .duration = engine_now() - began});
    return result;
}

/* What is asked of the server takes effect when its request has been served. */
static int take_lock(int fd, struct flock *range, int operation, bool wait, const void *caller)
{
    const struct opening *opening = descriptor_find(fd)->opening;
    struct visit visit = descriptor_visit(descriptor_find(fd), caller);
    if (opening->pooled)
        host_file_before_unlink(opening->paths.host);
    spend_request(&visit, opening);
    int result = (wait && visit.timed ? await_lock : try_lock)(fd, range, operation);
    bool is_exclusive = range ? range->l_type == F_WRLCK : operation & LOCK_EX;
    if (result == 0 && !is_exclusive && visit.timed)
        locks_may_be_free(opening);
    visit_end(&visit);
    return result;
}

INTERPOSE int flock(int fd, int operation)
{
    if (!descriptor_find(fd))
        return REAL(flock)(descriptor_on_host(fd), operation);
    return take_lock(fd, NULL, operation, !(operation & LOCK_NB), CALLER);
}

int locks_control(int fd, int command, struct flock *given, const void *caller)
{
    struct flock range = *given;
    range.l_pid = 0;
    if (command != F_GETLK)
        return take_lock(fd, &range, 0, command == F_SETLKW || command == F_OFD_SETLKW, caller);
    int result = REAL(fcntl)(descriptor_on_host(fd), F_OFD_GETLK, &range);
    *given = range;
    struct visit visit = descriptor_visit(descriptor_find(fd), caller);
    spend_request(&visit, descriptor_find(fd)->opening);
    visit_end(&visit);
    return result;
}

/* libc's own would not come through the replacement of fcntl. */
INTERPOSE int lockf(int fd, int command, off_t size)
{
    struct flock range = {command == F_ULOCK ? F_UNLCK : F_WRLCK, SEEK_CUR, .l_len = size};
    if (!descriptor_find(fd) || command < F_ULOCK || command > F_TEST)
        return REAL(lockf)(descriptor_on_host(fd), command, size);
    if (command != F_TEST)
        return locks_control(fd, command == F_LOCK ? F_SETLKW : F_SETLK, &range, CALLER);
    range.l_type = F_RDLCK;
    int result = locks_control(fd, F_GETLK, &range, CALLER);
    if (result != 0 || range.l_type == F_UNLCK)
        return result;
    errno = EACCES;
    return -1;
}
ALSO_NAMED(lockf, lockf64);
