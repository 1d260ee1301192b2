#include "launch/foresight.h"

#include "models/storage/storage.h"
#include "sim/setup.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_ANSWER = 100 }; /* of the exit status, apart from those of failures */

static bool calls_mpi(const struct binary *program)
{
    for (unsigned i = 0; program->is_elf && i < program->needed->len; i++)
        if (g_str_has_prefix(program->needed->pdata[i], "libmpi"))
            return true;
    return false;
}

static bool can_be_read_twice(const char *name)
{
    return !name || !g_file_test(name, G_FILE_TEST_EXISTS) ||
           g_file_test(name, G_FILE_TEST_IS_REGULAR);
}

/* The programs will give any message themselves. */
static int look_in_silence(const struct sim_options *options)
{
    struct sim_job job = {"the script", options->ranks, .first_host = -1};
    struct sim_request request = {options, .jobs = &job, .job_count = 1};
    struct run_description run;
    return freopen("/dev/null", "w", stderr) && sim_set_up_storage(&request, &run, NULL)
               ? FIRST_ANSWER + 4 * (int)sim_files_locality(&run) + 2 * storage_has_lustre() +
                     run.settings->rank_time_children
               : EXIT_FAILURE;
}

/* A process sets up one platform for good, so a child does it. */
struct foresight foresee(const struct sim_options *options, const struct binary *program)
{
    struct foresight nothing = {.local_files = LOCAL_NOWHERE};
    if (calls_mpi(program) || !can_be_read_twice(options->platform) ||
        !can_be_read_twice(options->hostfile))
        return nothing;
    pid_t child = fork();
    if (child == 0)
        _exit(look_in_silence(options));
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    int answer = WEXITSTATUS(status) - FIRST_ANSWER;
    return answer < 0 ? nothing
                      : (struct foresight){(enum local_files)(answer / 4), answer & 2, answer & 1};
}
