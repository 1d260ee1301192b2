#include "preload/posix/standard.h"

#include "base/home.h"
#include "preload/loader/per_rank.h"
#include "preload/posix/posix.h"
#include "preload/posix/streams.h"

#include <errno.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

struct input {
    GString *unread; /* what stdin had buffered when the rank last stopped */
    bool at_end;
};

static PER_PROCESS FILE *files[3];
static struct per_rank inputs = PER_RANK(struct input);
static PER_PROCESS bool input_used, draining;

static ssize_t read_input(void *cookie, char *bytes, size_t size)
{
    (void)cookie;
    if (draining)
        return 0;
    if (!called_by_rank())
        return REAL(read)(STDIN_FILENO, bytes, size);
    input_used = true;
    struct input *input = per_rank_find(&inputs);
    if (!input || !input->unread || input->unread->len == 0)
        return streams_read(STDIN_FILENO, bytes, size);
    size = MIN(size, input->unread->len);
    memcpy(bytes, input->unread->str, size);
    g_string_erase(input->unread, 0, (gssize)size);
    return (ssize_t)size;
}

/* Returns how many bytes there were. */
static size_t drop_unread(void)
{
    struct input *input = called_by_rank() ? per_rank_find(&inputs) : NULL;
    size_t size = input && input->unread ? input->unread->len : 0;
    if (size > 0)
        g_string_truncate(input->unread, 0);
    return size;
}

static int seek(void *cookie, off64_t *offset, int whence)
{
    int fd = GPOINTER_TO_INT(cookie);
    if (REAL(lseek)(streams_descriptor(fd), 0, SEEK_CUR) < 0)
        return -1;
    off64_t ahead = fd == STDIN_FILENO ? (off64_t)drop_unread() : 0;
    *offset =
        REAL(lseek)(streams_descriptor(fd), *offset - (whence == SEEK_CUR ? ahead : 0), whence);
    return *offset < 0 ? -1 : 0;
}

static ssize_t write_output(void *cookie, const char *bytes, size_t size)
{
    int fd = GPOINTER_TO_INT(cookie);
    ssize_t written = rank_of_thread() ? streams_write(fd, &(struct iovec){(void *)bytes, size}, 1)
                                       : REAL(write)(fd, bytes, size);
    return MAX(written, 0);
}

void standard_install(void)
{
    cookie_io_functions_t functions = {read_input, write_output, seek, NULL};
    for (int fd = 0; fd < (int)G_N_ELEMENTS(files); fd++) {
        files[fd] = fopencookie(GINT_TO_POINTER(fd), fd == STDIN_FILENO ? "r" : "w", functions);
        files[fd]->_fileno = fd;
    }
    stdin = files[STDIN_FILENO];
    stdout = files[STDOUT_FILENO];
    stderr = files[STDERR_FILENO];
    REAL(setvbuf)(stdout, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
    REAL(setvbuf)(stderr, NULL, _IONBF, 0);
}

static void put_input_aside(void)
{
    FILE *file = files[STDIN_FILENO];
    struct input *input = per_rank_get(&inputs);
    input->at_end = feof(file);
    GString *unread = g_string_new(NULL);
    char bytes[256];
    draining = true;
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        g_string_append_len(unread, bytes, (gssize)size);
    draining = input_used = false;
    clearerr(file);
    if (input->unread) {
        g_string_append_len(unread, input->unread->str, (gssize)input->unread->len);
        g_string_free(input->unread, TRUE);
    }
    input->unread = unread;
}

void standard_flush(void)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (G_UNLIKELY(files[fd]->_IO_write_ptr > files[fd]->_IO_write_base))
            REAL(fflush)(files[fd]);
}

void standard_suspend(void)
{
    standard_flush();
    if (G_UNLIKELY(input_used))
        put_input_aside();
}

void standard_resume(void)
{
    const struct input *input = per_rank_find(&inputs);
    if (input && input->at_end) {
        files[STDIN_FILENO]->_flags |= _IO_EOF_SEEN;
        input_used = true;
    }
}

void standard_end(void)
{
    standard_flush();
    streams_end();
}

void standard_flush_all(void)
{
    standard_flush();
    streams_flush_all();
}

/* Which of the three it is for a rank, or -1. */
static int standard_descriptor(const FILE *file)
{
    for (int fd = 0; fd < (int)G_N_ELEMENTS(files); fd++)
        if (file == files[fd] && called_by_rank())
            return fd;
    return -1;
}

static void empty_buffer(int fd)
{
    standard_flush();
    if (fd != STDIN_FILENO)
        return;
    __fpurge(files[fd]);
    clearerr(files[fd]);
    drop_unread();
}

INTERPOSE int fflush(FILE *file)
{
    if (file || !called_by_program())
        return REAL(fflush)(file);
    standard_flush();
    posix_flush_streams();
    return 0;
}

INTERPOSE int fclose(FILE *file)
{
    int fd = standard_descriptor(file);
    if (fd < 0)
        return REAL(fclose)(file);
    empty_buffer(fd);
    return streams_close(fd);
}

INTERPOSE FILE *freopen(const char *path, const char *mode, FILE *file)
{
    int fd = standard_descriptor(file);
    if (fd < 0)
        return called_by_program() ? posix_freopen(path, mode, file)
                                   : REAL(freopen)(path, mode, file);
    if (!path)
        return file; /* only the mode may change, and text and binary are alike */
    empty_buffer(fd);
    FILE *opened = fopen(path, mode);
    if (!opened)
        return NULL;
    int replaced = streams_replace(fileno(opened), fd);
    REAL(fclose)(opened);
    return replaced < 0 ? NULL : file;
}

INTERPOSE FILE *freopen64(const char *path, const char *mode, FILE *file)
{
    return freopen(path, mode, file);
}

/* A buffer of one rank's cannot serve them all, so the three keep their own. */
INTERPOSE int setvbuf(FILE *file, char *buffer, int mode, size_t size)
{
    return REAL(setvbuf)(file, standard_descriptor(file) < 0 ? buffer : NULL, mode, size);
}

INTERPOSE void setbuf(FILE *file, char *buffer)
{
    setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}

/* std::ios_base::sync_with_stdio(false) would give std::cout one buffer for all ranks. Staying in
 * step with stdio is allowed whatever the program asks. */
INTERPOSE bool sync_with_stdio(bool wanted) __asm__("_ZNSt8ios_base15sync_with_stdioEb");

bool sync_with_stdio(bool wanted)
{
    bool (*real)(bool) = dlsym(RTLD_NEXT, "_ZNSt8ios_base15sync_with_stdioEb");
    return called_by_rank() || !real || real(wanted);
}
