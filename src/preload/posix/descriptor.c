#include "preload/posix/descriptor.h"

#include "base/home.h"
#include "base/message.h"
#include "overlay/host_file.h"
#include "preload/posix/streams.h"
#include "rank/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The table never moves, since threads of the program look into it. */
enum { MOST_DESCRIPTORS = 1 << 23 };

static PER_PROCESS struct descriptor **table;
static PER_PROCESS int on_host; /* how many are the host's own */
static int next_pooled;         /* the lowest number that the pool has never used */
static GArray *free_pooled;

static struct rank_files {
    GQueue descriptors, openings;
    int opened;
} * ranks;

static struct rank_files *files_of(const struct rank *rank)
{
    if (!ranks) {
        ranks = g_new0(struct rank_files, (size_t)ranks_count());
        next_pooled = host_descriptor_limit();
        free_pooled = g_array_new(FALSE, FALSE, sizeof(int));
    }
    if (!table)
        table = g_new0(struct descriptor *, MOST_DESCRIPTORS);
    return &ranks[rank->place.rank];
}

GQueue *descriptors_of_rank(void)
{
    static GQueue none;
    return ranks && rank_current ? &files_of(rank_current)->descriptors : &none;
}

GQueue *openings_of_rank(void)
{
    static GQueue none;
    return ranks && rank_current ? &files_of(rank_current)->openings : &none;
}

struct descriptor *descriptor_find(int fd)
{
    return table && fd >= 0 && fd < MOST_DESCRIPTORS ? table[fd] : NULL;
}

int descriptor_on_host(int fd)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (!descriptor)
        return streams_descriptor(fd);
    if (!descriptor->opening->pooled)
        return fd;
    struct visit visit = visit_begin(NULL);
    int host = host_file_descriptor(descriptor->opening->pooled);
    if (host < 0 && errno == EMFILE)
        message_fatal("the host has no descriptor left for %s: each file that is locked, or open "
                      "and removed, needs one\n  raise the limit that ulimit -Hn shows",
                      descriptor->opening->paths.modelled);
    visit_end(&visit);
    return host;
}

/* No view stops this call, as it does the one that libc makes. */
int64_t descriptor_host_size(int host)
{
    struct stat status;
    return syscall(SYS_fstat, host, &status) == 0 ? status.st_size : 0;
}

static int take_pooled_number(void)
{
    if (free_pooled->len == 0)
        return next_pooled < MOST_DESCRIPTORS ? next_pooled++ : -1;
    int fd = g_array_index(free_pooled, int, free_pooled->len - 1);
    g_array_set_size(free_pooled, free_pooled->len - 1);
    return fd;
}

int descriptor_add(struct opening *opening, int fd)
{
    struct rank_files *files = files_of(opening->rank);
    if (fd >= 0) {
        on_host++;
    } else if ((fd = take_pooled_number()) < 0) {
        errno = EMFILE;
        return -1;
    }
    struct descriptor *descriptor = g_new(struct descriptor, 1);
    *descriptor = (struct descriptor){.fd = fd, .opening = opening, .in_rank.data = descriptor};
    opening->references++;
    g_queue_push_tail_link(&files->descriptors, &descriptor->in_rank);
    table[fd] = descriptor;
    return fd;
}

int opening_take_number(void)
{
    struct rank_files *files = files_of(rank_current);
    int number = files->opened;
    files->opened = (number + 1) % INT_MAX;
    return number;
}

int descriptor_open(int folder_fd, const char *path, struct paths *paths, int flags, mode_t mode)
{
    /* These only change how long calls take, which is the model's business. */
    int host_flags = flags & ~(O_DIRECT | O_SYNC | O_DSYNC);
    struct host_file *pooled = NULL;
    int fd = -1;
    if (ranks_are_processes || on_host < host_descriptor_limit() / 2 ||
        (flags & O_TMPFILE) == O_TMPFILE)
        fd = REAL(openat)(folder_fd, path, host_flags, mode);
    else
        pooled = host_file_open(paths->host, host_flags, mode);
    if (fd < 0 && !pooled)
        return -1;
    struct rank_files *files = files_of(rank_current);
    struct opening *opening = g_new(struct opening, 1);
    *opening = (struct opening){0,      rank_current, opening_take_number(),  flags,
                                *paths, pooled,       .in_rank.data = opening};
    fd = descriptor_add(opening, fd);
    if (fd < 0) {
        host_file_close(pooled);
        g_free(opening);
        return -1;
    }
    g_queue_push_tail_link(&files->openings, &opening->in_rank);
    *paths = (struct paths){0};
    return fd;
}

int descriptor_close(struct descriptor *descriptor, const struct visit *visit)
{
    struct opening *opening = descriptor->opening;
    int fd = descriptor->fd, result = 0;
    table[fd] = NULL;
    g_queue_unlink(&files_of(opening->rank)->descriptors, &descriptor->in_rank);
    g_free(descriptor);
    if (opening->pooled) {
        g_array_append_val(free_pooled, fd);
    } else {
        on_host--;
        result = REAL(close)(fd);
    }
    if (result != 0)
        files_check_host(errno, opening->paths.modelled);
    opening_release(opening, visit);
    return result;
}

void opening_release(struct opening *opening, const struct visit *visit)
{
    if (--opening->references > 0)
        return;
    g_queue_unlink(&files_of(opening->rank)->openings, &opening->in_rank);
    if (opening->pooled && host_file_close(opening->pooled) != 0)
        files_check_host(errno, opening->paths.modelled);
    visit_spend(visit, (struct posix_call){POSIX_CLOSE, .file = opening->number});
    paths_clear(&opening->paths);
    g_free(opening);
}

struct visit descriptor_visit(const struct descriptor *descriptor, const void *caller)
{
    struct visit visit = visit_begin(caller);
    visit.timed &= descriptor->opening->rank == rank_current;
    visit_settle(&visit);
    return visit;
}
