#include "overlay/host_file.h"

#include "base/home.h"
#include "overlay/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1 << 20 };

struct host_file {
    char *path;
    const struct overlay_mounts *node; /* for which the path holds */
    int flags;
    int descriptor; /* -1 while it is set aside */
    off_t position; /* while it is set aside */
    bool pinned;    /* its name is gone, so it could not be opened again */
    int holds;      /* while there are any, it keeps its descriptor, and is not among the recent */
    GList in_recent, in_namesakes;
};

static GQueue recent;         /* unpinned files with a descriptor, the last used first */
static GHashTable *namesakes; /* path to a GQueue of the unpinned files of that path */

int host_descriptor_limit(void)
{
    static int limit;
    if (limit == 0) {
        struct rlimit files;
        getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = MIN(files.rlim_max, MOST_DESCRIPTORS);
        setrlimit(RLIMIT_NOFILE, &files);
        getrlimit(RLIMIT_NOFILE, &files);
        limit = (int)MIN(files.rlim_cur, MOST_DESCRIPTORS);
    }
    return limit;
}

/* The pool takes a quarter of the descriptors, and leaves the rest to the program. */
static void make_room(void)
{
    if ((int)recent.length < MAX(host_descriptor_limit() / 4, 1))
        return;
    struct host_file *oldest = g_queue_pop_tail_link(&recent)->data;
    oldest->position = lseek(oldest->descriptor, 0, SEEK_CUR);
    close(oldest->descriptor);
    oldest->descriptor = -1;
}

static void add_namesake(struct host_file *file)
{
    if (!namesakes)
        namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GQueue *queue = g_hash_table_lookup(namesakes, file->path);
    if (!queue)
        g_hash_table_insert(namesakes, g_strdup(file->path), queue = g_new0(GQueue, 1));
    g_queue_push_tail_link(queue, &file->in_namesakes);
}

static void leave_pool(struct host_file *file)
{
    if (file->descriptor >= 0 && file->holds == 0)
        g_queue_unlink(&recent, &file->in_recent);
    GQueue *queue = g_hash_table_lookup(namesakes, file->path);
    g_queue_unlink(queue, &file->in_namesakes);
    if (queue->length == 0)
        g_hash_table_remove(namesakes, file->path);
}

struct host_file *host_file_open(const char *path, int flags, mode_t mode)
{
    make_room();
    int descriptor = open(path, flags | O_CLOEXEC, mode);
    if (descriptor < 0)
        return NULL;
    struct host_file *file = g_new(struct host_file, 1);
    *file = (struct host_file){.path = g_strdup(path),
                               .node = overlay_node,
                               .flags = (flags & ~(O_CREAT | O_EXCL | O_TRUNC)) | O_CLOEXEC,
                               .descriptor = descriptor,
                               .in_recent.data = file,
                               .in_namesakes.data = file};
    g_queue_push_head_link(&recent, &file->in_recent);
    add_namesake(file);
    return file;
}

static int open_on_own_node(const struct host_file *file, const char *path, int flags)
{
    const struct overlay_mounts *present = overlay_node;
    overlay_node = file->node;
    int descriptor = open(path, flags);
    overlay_node = present;
    return descriptor;
}

int host_file_descriptor(struct host_file *file)
{
    if (file->pinned || file->holds > 0) {
        if (file->descriptor < 0)
            errno = EMFILE;
        return file->descriptor;
    }
    if (file->descriptor >= 0) {
        g_queue_unlink(&recent, &file->in_recent);
    } else {
        make_room();
        file->descriptor = open_on_own_node(file, file->path, file->flags);
        if (file->descriptor < 0)
            return -1;
        lseek(file->descriptor, file->position, SEEK_SET);
    }
    g_queue_push_head_link(&recent, &file->in_recent);
    return file->descriptor;
}

int host_file_reopen(struct host_file *file, int flags)
{
    if (host_file_descriptor(file) < 0)
        return errno;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    int descriptor = open_on_own_node(file, path, flags | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    close(file->descriptor);
    file->descriptor = descriptor;
    file->flags = (flags & ~O_TRUNC) | O_CLOEXEC;
    return 0;
}

void host_file_hold(struct host_file *file, int change)
{
    if (!file->pinned && file->holds == 0)
        g_queue_unlink(&recent, &file->in_recent);
    file->holds += change;
    if (!file->pinned && file->holds == 0) {
        make_room();
        g_queue_push_head_link(&recent, &file->in_recent);
    }
}

int host_file_close(struct host_file *file)
{
    if (!file->pinned)
        leave_pool(file);
    int descriptor = file->descriptor;
    g_free(file->path);
    g_free(file);
    return descriptor < 0 ? 0 : close(descriptor);
}

MOVES void host_file_before_unlink(const char *path)
{
    for (GQueue *queue; namesakes && (queue = g_hash_table_lookup(namesakes, path));) {
        AT_HOME;
        struct host_file *file = queue->head->data;
        host_file_descriptor(file);
        leave_pool(file);
        file->pinned = true;
    }
}
