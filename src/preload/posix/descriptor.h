/* The descriptors of ranks' files on modelled mounts. They are the host's own while it has enough,
 * so that every call works on them. Further ones are numbers above the host's limit, which stand
 * for files of the pool, and work only with the calls that are replaced here. */
#pragma once

#include "base/range.h"
#include "overlay/discard/discard.h"
#include "preload/posix/paths.h"
#include "preload/waits/visit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

/* Libraries size their buffers by st_blksize, so it must not depend on the host. */
enum { MODELLED_BLOCK_SIZE = 4096 };

enum { DESCRIPTOR_LARGEST_TRANSFER = 0x7ffff000 }; /* Linux's */

/* What descriptors share after dup. Mappings and standard streams hold references too. */
struct opening {
    int references;
    struct rank *rank;
    int number; /* in its posix_calls */
    int flags;
    struct paths paths;
    struct host_file *pooled;
    struct discard_file discard;
    int64_t requests; /* asynchronous ones so far */
    GQueue mappings;
    GList in_rank;
};

struct descriptor {
    int fd;
    struct opening *opening;
    FILE *stream; /* that fopen or fdopen put on it */
    GList in_rank;
};

/* NULL if `fd` is anything else. */
struct descriptor *descriptor_find(int fd);

/* The host's descriptor for any `fd`, which is good until the rank blocks or uses another file. */
int descriptor_on_host(int fd);

/* The size of the file behind one of the host's own descriptors. */
int64_t descriptor_host_size(int host);

/* Opens a file for the running rank, as openat does, and takes `paths` over if that succeeds. */
int descriptor_open(int folder_fd, const char *path, struct paths *paths, int flags, mode_t mode);

/* Makes `fd` one more descriptor of an opening or, if it is -1, a new number of the pool's. */
int descriptor_add(struct opening *opening, int fd);

/* Closes it, and spends the time of that if it is the last of its opening. */
int descriptor_close(struct descriptor *descriptor, const struct visit *visit);

/* A number for the posix_calls of a file that the running rank is about to open. */
int opening_take_number(void);

/* open.c. `before` is NULL if the file did not exist. */
void opening_spend_open(const struct opening *opening, const struct stat *before,
                        const struct visit *visit);

void opening_release(struct opening *opening, const struct visit *visit);

/* The running rank's, as struct opening. */
GQueue *openings_of_rank(void);

/* mapped.c. After a sync, and at the end of the rank. */
void mappings_clean(struct opening *opening);
void mappings_end(struct opening *opening);

/* locks.c. The first is fcntl for a command on locks. A close goes between the next two. */
int locks_control(int fd, int command, struct flock *range, const void *caller);
struct locked_file *locks_before_close(int fd);
void locks_after_close(struct locked_file *file);
void locks_end_rank(void);

/* The running rank's, as struct descriptor, oldest first. */
GQueue *descriptors_of_rank(void);

/* Begins a visit, which is timed only if the descriptor is the calling rank's own. */
struct visit descriptor_visit(const struct descriptor *descriptor, const void *caller);

/* The replacements behind libc's names, for any descriptor. */
int posix_open_at(int folder_fd, const char *path, int flags, mode_t mode, const void *caller);
int posix_close_descriptor(int fd, const void *caller);
int posix_duplicate(int fd, int command, int lowest);
int posix_describe(int fd, struct stat *status);
ssize_t posix_stream_transfer(int fd, enum posix_op op, void *bytes, size_t size,
                              const void *caller);
