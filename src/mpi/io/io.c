#include "mpi/io/io.h"

#include "mpi/io/file.h"

static bool check_variable(GError **error)
{
    const char *text = g_getenv(HINTS_VARIABLE);
    struct info *hints = hints_of_variable(text ? text : "", "", error);
    if (!hints)
        return false;
    info_free(hints);
    return true;
}

bool io_init(GError **error)
{
    return hints_check_command_line(error) && hints_of_system(error) && check_variable(error);
}

struct io_process *io_process(void)
{
    struct process *process = process_current();
    if (!process->io)
        process->io = g_new0(struct io_process, 1);
    return process->io;
}

void io_replay_note(const char *text)
{
    g_free(io_process()->note);
    io_process()->note = g_strdup(text);
}
