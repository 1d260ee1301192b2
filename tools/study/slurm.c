/* Runs points as a Slurm job array, on a file system that the nodes share with this machine. */
#include "base/message.h"
#include "base/output.h"
#include "study/point.h"
#include "study/runner.h"

#include <string.h>

/* Slurm's default MaxArraySize allows no more. Beyond that, a task runs several points. */
enum { MOST_TASKS = 1000 };
enum { LOOK_MICROSECONDS = 250000, LOOKS_PER_QUERY = 20 };

/* Returns what the command printed, or NULL. */
static char *ask_slurm(char **words, GError **error)
{
    g_autofree char *out = NULL, *err = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status,
                      error)) {
        error_prefix(error, "--runner slurm needs Slurm's commands: ");
        return NULL;
    }
    if (status == 0)
        return g_strstrip(g_steal_pointer(&out));
    error_set(error, "%s failed: %s", words[0], g_strstrip(err));
    return NULL;
}

static char *script_for(GPtrArray *points, unsigned tasks)
{
    g_autofree char *farside = point_farside_path();
    g_autofree char *quoted_farside = g_shell_quote(farside);
    GString *script = g_string_new(NULL);
    g_string_printf(script, "#!/bin/sh\nrun() { %s sweep --run-point \"$1\"; }\n", quoted_farside);
    g_string_append(script, "case $SLURM_ARRAY_TASK_ID in\n");
    for (unsigned task = 0; task < tasks; task++) {
        g_string_append_printf(script, "%u)", task);
        for (unsigned i = task; i < points->len; i += tasks) {
            g_autofree char *name = g_path_get_basename(((struct point *)points->pdata[i])->folder);
            g_string_append_printf(script, " run %s;", name);
        }
        g_string_append(script, ";\n");
    }
    g_string_append(script, "esac\n");
    return g_string_free(script, FALSE);
}

/* Returns the job's id. */
static char *submit(const struct study *study, GPtrArray *points, GError **error)
{
    unsigned tasks = MIN(points->len, MOST_TASKS);
    g_autofree char *script = script_for(points, tasks);
    g_autofree char *path = g_build_filename(study->folder, "slurm.sh", NULL);
    if (!output_write(path, script, error))
        return NULL;
    g_autofree char *array = study->jobs > 0
                                 ? g_strdup_printf("--array=0-%u%%%d", tasks - 1, study->jobs)
                                 : g_strdup_printf("--array=0-%u", tasks - 1);
    /* Slurm expands patterns in the whole path of a log, the folder's part too. */
    g_autoptr(GString) log = g_string_new(study->folder);
    g_string_replace(log, "%", "%%", 0);
    g_string_append(g_string_prepend(log, "--output="), "/slurm-%a.log");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--parsable", "--job-name=farside", array, "--chdir",
                            study->folder, log->str, NULL);
    if (study->slurm_options)
        g_strv_builder_addv(builder, (const char **)study->slurm_options);
    g_strv_builder_add(builder, path);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    char *id = ask_slurm(words, error);
    if (id)
        id[strcspn(id, ";")] = '\0';
    return id;
}

/* A controller that does not answer says nothing about the job. */
static bool job_has_ended(char *id)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *listed =
        ask_slurm((char *[]){"squeue", "--noheader", "--format=%i", "--jobs", id, NULL}, &error);
    return listed ? !*listed : strstr(error->message, "Invalid job id") != NULL;
}

static unsigned collect(GPtrArray *points)
{
    unsigned finished = 0;
    for (unsigned i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        if (!point->finished)
            point_read_result(point);
        finished += point->finished;
    }
    runner_show_progress(finished, points->len);
    return finished;
}

bool runner_slurm(const struct study *study, GPtrArray *waiting, GError **error)
{
    g_autofree char *id = submit(study, waiting, error);
    if (!id)
        return false;
    message_print("submitted %u points as Slurm job %s", waiting->len, id);
    bool ended = false;
    for (int looks = 1; collect(waiting) < waiting->len && !ended; looks++) {
        if (study_is_interrupted()) {
            g_autofree char *cancelled = ask_slurm((char *[]){"scancel", id, NULL}, error);
            return cancelled != NULL;
        }
        g_usleep(LOOK_MICROSECONDS);
        ended = looks % LOOKS_PER_QUERY == 0 && job_has_ended(id);
    }
    for (unsigned i = 0; i < waiting->len; i++)
        if (!((struct point *)waiting->pdata[i])->finished)
            runner_give_up(waiting->pdata[i],
                           "its Slurm task ended without a result; see the slurm-*.log files");
    return true;
}
