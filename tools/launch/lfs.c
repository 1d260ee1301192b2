#include "launch/lfs.h"

#include "base/child.h"
#include "base/prefix.h"
#include "preload/loader/launch.h"
#include "sim/script_layouts.h"
#include "sim/setup.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <unistd.h>

void lfs_offer(char ***environment)
{
    g_autofree char *layouts = child_shared_file("farside-layouts");
    g_autofree char *folder = prefix_path(SCRIPT_LAYOUTS_FOLDER);
    *environment = g_environ_setenv(*environment, LAUNCH_LAYOUTS, layouts, TRUE);
    /* Without a PATH, a shell has one of its own. */
    *environment = g_environ_setenv(*environment, "PATH", _PATH_DEFPATH, FALSE);
    child_prepend_path(environment, "PATH", folder);
}

bool lfs_is_offered(void)
{
    return g_getenv(LAUNCH_LAYOUTS) != NULL;
}

/* The MPI programs will give any warning. */
bool lfs_set_up_storage(const char *more, GError **error)
{
    static struct sim_options options;
    g_autofree char *earlier = NULL;
    if (!g_file_get_contents(g_getenv(LAUNCH_LAYOUTS), &earlier, NULL, error) ||
        !sim_options_from_text(&options, g_getenv(LAUNCH_OPTIONS), g_getenv(LAUNCH_FOLDER), error))
        return false;
    g_autofree char *layouts = g_strconcat(earlier, more, NULL);
    struct sim_job job = {"the script", options.ranks, .first_host = -1};
    struct sim_request request = {&options, .jobs = &job, .job_count = 1,
                                  .script_layouts = layouts};
    struct run_description run;
    int messages = dup(STDERR_FILENO), silence = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(silence, STDERR_FILENO);
    bool is_ready = sim_set_up_storage(&request, &run, error);
    dup2(messages, STDERR_FILENO);
    close(messages);
    close(silence);
    return is_ready;
}

bool lfs_note(const char *entry, GError **error)
{
    int file = open(g_getenv(LAUNCH_LAYOUTS), O_WRONLY | O_APPEND | O_CLOEXEC);
    return (file >= 0 && write(file, entry, strlen(entry)) >= 0 && close(file) == 0) ||
           error_set(error, "cannot report to the launcher: %s", g_strerror(errno));
}
