#include "preload/restart.h"

#include "base/home.h"
#include "base/message.h"
#include "overlay/overlay.h"
#include "preload/posix/streams.h"
#include "preload/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The descriptor of the first start's journal. */
#define LATE_MPI "FARSIDE_LATE_MPI"

static PER_PROCESS char **first_argv, **first_environment;
static PER_PROCESS char *first_folder;
static PER_PROCESS off_t first_input; /* the position in standard input, or -1 */

void restart_prepare(char **argv)
{
    first_argv = g_strdupv(argv);
    first_environment = g_get_environ();
    first_folder = g_get_current_dir();
    int error = errno;
    first_input = lseek(STDIN_FILENO, 0, SEEK_CUR);
    errno = error;
}

bool restart_is_prepared(void)
{
    return first_argv;
}

bool restart_has_happened(void)
{
    return getenv(LATE_MPI);
}

static bool write_whole(int fd, const char *bytes, ssize_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if ((written = TEMP_FAILURE_RETRY(write(fd, bytes, (size_t)size))) < 0)
            return false;
    return true;
}

static _Noreturn void relay_input(const struct undo_item *taken, int to)
{
    char bytes[1 << 16];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(to, STDOUT_FILENO);
    close_range(STDERR_FILENO, UINT_MAX, 0);
    bool goes_on = write_whole(STDOUT_FILENO, taken->bytes, (ssize_t)taken->record.size);
    for (ssize_t size; goes_on && (size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;)
        goes_on = write_whole(STDOUT_FILENO, bytes, size);
    _exit(EXIT_SUCCESS);
}

/* A pipe takes the place of standard input, so that the ranks' children find the bytes too. */
static void give_input_again(const struct undo_item *taken)
{
    int ends[2];
    pid_t relay = pipe(ends) == 0 ? fork() : -1;
    if (relay < 0)
        message_fatal("cannot give the program its input again: %s", g_strerror(errno));
    if (relay == 0)
        relay_input(taken, ends[1]);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
}

static void take_back_files(const GArray *items)
{
    const char *name = program_invocation_short_name;
    g_autofree char *kept = items->len > 0 ? undo_files(items) : NULL;
    if (items->len == 0)
        message_warn_once("%s was not watched, so what it did before it opened MPI is done one "
                          "extra time, and what it read from a pipe is lost; open MPI first",
                          name);
    else if (kept)
        message_warn_once("%s changed files before it opened MPI, and does so one extra time, as "
                          "this cannot be taken back: %s; open MPI first",
                          name, kept);
}

const char *restart_as_ranks(void)
{
    int journal = memfd_create("farside-journal", 0);
    if (journal < 0)
        return g_strerror(errno);
    overlay_take_journal(journal);
    g_autoptr(GArray) items = undo_read(journal);
    if (undo_find(items, JOURNAL_LOST_INPUT))
        return "what it has read of its standard input is too much to keep; open MPI first, or "
               "give it a file";
    message_print("%s loads MPI while it runs, so it is started again, as ranks",
                  program_invocation_short_name);
    take_back_files(items);
    if (first_input >= 0)
        lseek(STDIN_FILENO, first_input, SEEK_SET);
    g_autofree char *number = g_strdup_printf("%d", journal);
    if (chdir(first_folder) == 0)
        execve("/proc/self/exe", first_argv,
               g_environ_setenv(first_environment, LATE_MPI, number, TRUE));
    return g_strerror(errno);
}

void restart_finish(void)
{
    if (!restart_has_happened())
        return;
    int journal = (int)strtol(getenv(LATE_MPI), NULL, 10);
    g_autoptr(GArray) items = undo_read(journal);
    close(journal);
    g_unsetenv(LATE_MPI);
    const struct undo_item *input = undo_find(items, JOURNAL_INPUT);
    if (input && input->record.size > 0)
        give_input_again(input);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        const struct undo_item *output = undo_find(items, JOURNAL_INPUT + (unsigned)fd);
        if (output && output->record.size > 0)
            streams_note_said(fd, output->bytes, output->record.size);
    }
}
