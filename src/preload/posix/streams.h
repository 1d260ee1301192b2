/* Each rank's standard input, output and error. Descriptors 0 to 2 mean something else to each
 * rank, so whatever replaces a function on descriptors asks here first. None of these blocks. */
#pragma once

#include "preload/loader/interpose.h"

#include <sys/uio.h>

/* Whether a rank is using one of its standard descriptors. If so, call the functions below in place
 * of write or writev, read, close, and dup2 or dup3 (for which `fd` is the new descriptor). */
static inline bool streams_take(int fd)
{
    return fd >= 0 && fd <= 2 && called_by_rank();
}
ssize_t streams_write(int fd, const struct iovec *pieces, int count);
ssize_t streams_read(int fd, void *bytes, size_t size);
int streams_close(int fd);
int streams_replace(int old_fd, int fd);

/* The program has written this before it was started again, so rank 0's repeat of it is dropped. */
void streams_note_said(int fd, const char *bytes, size_t size);

/* The real descriptor behind any `fd`, for every other use: dup, fcntl, fstat, lseek. */
int streams_descriptor(int fd);

/* Closes the running rank's descriptors, and writes its unfinished lines. */
void streams_end(void);

/* Writes every rank's unfinished lines. */
void streams_flush_all(void);

/* In a child process: makes the rank's redirections the real ones. */
void streams_inherit(void);
