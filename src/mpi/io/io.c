#include "mpi/io/io.h"

#include "mpi/io/file.h"

bool io_init(GError **error)
{
    return hints_check_command_line(error) && hints_of_system(error);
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
