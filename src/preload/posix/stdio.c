/* Streams on modelled files. glibc's stdio calls the kernel through a table of five functions of
 * its own, and not through the names that can be replaced: so those five are swapped in the table.
 * The streams stay ordinary ones, on which fileno, wide characters and C++'s filebuf all work. */
#include "base/message.h"
#include "preload/posix/descriptor.h"
#include "preload/posix/posix.h"
#include "preload/waits/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TABLE_SLOTS = 21, FUNCTIONS = 5 };

ssize_t _IO_file_read(FILE *stream, void *bytes, ssize_t size);
ssize_t _IO_file_write(FILE *stream, const void *bytes, ssize_t size);
off_t _IO_file_seek(FILE *stream, off_t offset, int whence);
int _IO_file_close(FILE *stream);
int _IO_file_stat(FILE *stream, void *status);
void _IO_un_link(FILE *stream);

static bool is_ordinary(const FILE *stream)
{
    return !descriptor_find(stream->_fileno) &&
           (stream->_fileno <= STDERR_FILENO || !pipes_take(stream->_fileno));
}

static ssize_t stream_read(FILE *stream, void *bytes, ssize_t size)
{
    posix_touch(bytes, (size_t)size, true);
    if (is_ordinary(stream))
        return _IO_file_read(stream, bytes, size);
    return posix_stream_transfer(stream->_fileno, POSIX_READ, bytes, (size_t)size, CALLER);
}

static ssize_t stream_write(FILE *stream, const void *bytes, ssize_t size)
{
    posix_touch((void *)bytes, (size_t)size, false);
    if (is_ordinary(stream))
        return _IO_file_write(stream, bytes, size);
    ssize_t done = 0;
    while (done < size) {
        ssize_t moved = posix_stream_transfer(stream->_fileno, POSIX_WRITE, (char *)bytes + done,
                                              (size_t)(size - done), CALLER);
        if (moved < 0) {
            stream->_flags |= _IO_ERR_SEEN;
            break;
        }
        done += moved;
    }
    if (stream->_offset >= 0)
        stream->_offset += done;
    return done;
}

static off_t stream_seek(FILE *stream, off_t offset, int whence)
{
    return descriptor_find(stream->_fileno) ? lseek(stream->_fileno, offset, whence)
                                            : _IO_file_seek(stream, offset, whence);
}

static int stream_close(FILE *stream)
{
    if (!is_ordinary(stream))
        return posix_close_descriptor(stream->_fileno, CALLER);
    struct locked_file *locked = locks_before_close(stream->_fileno);
    int result = _IO_file_close(stream);
    locks_after_close(locked);
    return result;
}

static int stream_stat(FILE *stream, void *status)
{
    return descriptor_find(stream->_fileno) ? posix_describe(stream->_fileno, status)
                                            : _IO_file_stat(stream, status);
}

/* The table's pages stay writable, as they may hold other data that is. */
static void swap_functions(void **table, size_t expected)
{
    void *const swaps[][2] = {{_IO_file_read, stream_read},
                              {_IO_file_write, stream_write},
                              {_IO_file_seek, stream_seek},
                              {_IO_file_close, stream_close},
                              {_IO_file_stat, stream_stat}};
    size_t into_page = (uintptr_t)table % (uintptr_t)getpagesize(), swapped = 0;
    if (table && mprotect((char *)table - into_page, into_page + TABLE_SLOTS * sizeof *table,
                          PROT_READ | PROT_WRITE) == 0)
        for (int slot = 0; slot < TABLE_SLOTS; slot++)
            for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++)
                if (table[slot] == swaps[i][0]) {
                    table[slot] = swaps[i][1];
                    swapped++;
                }
    if (swapped != expected)
        message_fatal("cannot time stdio with this C library, whose streams are not as expected; "
                      "fs.posix=off runs the program without timing its files");
}

void posix_watch_streams(void)
{
    static PER_PROCESS bool swapped;
    if (swapped)
        return;
    IN_SIMULATOR;
    swap_functions(dlsym(RTLD_NEXT, "_IO_file_jumps"), FUNCTIONS);
    swap_functions(dlsym(RTLD_NEXT, "_IO_wfile_jumps"), FUNCTIONS);
    swapped = true;
}

/* Their table has no name, and its own way to close. Its address follows the stream. */
void posix_watch_streams_of_popen(FILE *stream)
{
    static PER_PROCESS bool swapped;
    if (!swapped)
        swap_functions(*(void ***)(stream + 1), FUNCTIONS - 1);
    swapped = true;
}

/* The stream leaves libc's list of all streams, which fclose searches and which exit and
 * fflush(NULL) would walk through other ranks' streams. */
static FILE *adopt(FILE *stream, int fd)
{
    struct descriptor *descriptor = descriptor_find(fd);
    if (!stream || !descriptor)
        return stream;
    posix_watch_streams();
    _IO_un_link(stream);
    stream->_fileno = fd;
    descriptor->stream = stream;
    return stream;
}

/* Returns -1 for a mode that only fopen itself can deal with. */
static int flags_of(const char *given)
{
    char mode[sizeof "w+xemcb"];
    g_strlcpy(mode, given, MIN(sizeof mode, strcspn(given, ",") + 1));
    if (!*mode || !strchr("rwa", *mode))
        return -1;
    int flags = *mode == 'r' ? 0 : O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
    flags |= strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    return flags | (strchr(mode, 'x') ? O_EXCL : 0) | (strchr(mode, 'e') ? O_CLOEXEC : 0);
}

/* The mode without its extras, of which 'm' would read through a mapping. */
static const char *plain_mode(const char *mode)
{
    static const char *const modes[2][3] = {{"r", "w", "a"}, {"r+", "w+", "a+"}};
    return modes[mode[strcspn(mode, "+,")] == '+'][*mode == 'r' ? 0 : *mode == 'w' ? 1 : 2];
}

static int open_for_stream(const char *path, const char *mode, const void *caller)
{
    int flags = flags_of(mode), fd = posix_open_at(AT_FDCWD, path, flags, DEFFILEMODE, caller);
    if (fd >= 0 && flags & O_APPEND && (flags & O_ACCMODE) == O_WRONLY)
        lseek(fd, 0, SEEK_END);
    return fd;
}

INTERPOSE FILE *fdopen(int fd, const char *mode)
{
    bool modelled = descriptor_find(fd) && flags_of(mode) >= 0;
    return adopt(REAL(fdopen)(descriptor_on_host(fd), modelled ? plain_mode(mode) : mode), fd);
}

/* Gives a stream that libc has opened on something else the descriptor `fd`. */
static FILE *move_onto(FILE *stream, int fd)
{
    if (!stream) {
        int error = errno;
        close(fd);
        errno = error;
        return NULL;
    }
    REAL(close)(stream->_fileno);
    stream->_fileno = fd;
    return adopt(stream, fd);
}

INTERPOSE FILE *fopen(const char *path, const char *mode)
{
    if (!called_by_program() || flags_of(mode) < 0)
        return REAL(fopen)(path, mode);
    int fd = open_for_stream(path, mode, CALLER);
    if (fd < 0 || !strchr(mode, ','))
        return fd < 0 ? NULL : fdopen(fd, mode);
    /* Only fopen sets a stream up for a character set. */
    g_autofree char *converting = g_strconcat(plain_mode(mode), strchr(mode, ','), NULL);
    return move_onto(REAL(fopen)("/dev/null", converting), fd);
}
ALSO_NAMED(fopen, fopen64);

FILE *posix_freopen(const char *path, const char *mode, FILE *stream)
{
    const struct descriptor *old = descriptor_find(stream->_fileno);
    g_autofree char *name = g_strdup(path || !old ? path : old->opening->paths.host);
    if (old) {
        fflush(stream);
        posix_close_descriptor(stream->_fileno, CALLER);
        stream->_fileno = REAL(open)("/dev/null", O_RDWR);
    }
    if (!name || !called_by_program() || flags_of(mode) < 0 || stream->_fileno < 0)
        return REAL(freopen)(name, mode, stream);
    int fd = open_for_stream(name, mode, CALLER), error = errno;
    /* libc resets the stream for the mode or, given no file, closes it. */
    g_autofree char *plain = g_strconcat(plain_mode(mode), strchr(mode, ','), NULL);
    stream = REAL(freopen)(fd < 0 ? "" : "/dev/null", plain, stream);
    errno = error;
    return move_onto(stream, fd);
}

void posix_flush_streams(void)
{
    for (GList *link = descriptors_of_rank()->head; link; link = link->next) {
        const struct descriptor *descriptor = link->data;
        if (descriptor->stream && __fpending(descriptor->stream) > 0)
            fflush(descriptor->stream);
    }
}

void posix_rank_exit(void)
{
    posix_flush_streams();
    for (struct descriptor *descriptor; (descriptor = g_queue_peek_head(descriptors_of_rank()));)
        posix_close_descriptor(descriptor->fd, CALLER);
    IN_SIMULATOR;
    locks_end_rank();
    for (const GList *link = openings_of_rank()->head; link; link = link->next)
        mappings_end(link->data);
}
