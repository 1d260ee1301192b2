/* Runs points as a Slurm job array, on a file system that the nodes share with this machine. */
#include "base/child.h"
#include "base/message.h"
#include "base/output.h"
#include "studies/study/point.h"
#include "studies/study/runner.h"

#include <string.h>

/* Slurm's default MaxArraySize allows no more. With fewer tasks than points, each runs several. */
enum { MOST_TASKS = 1000 };
enum { LOOK_MICROSECONDS = 250000, LOOKS_TO_FIRST_QUERY = 4, LOOKS_PER_QUERY = 20 };

struct job {
    char *id;
    char *cluster_option; /* NULL on the local cluster. Another's job may have the same id */
    bool doubted;         /* the user knows that squeue gave no answer */
};

/* Without the user's filters for squeue and scancel, which would hide the job from them. */
static char **unfiltered_environment(void)
{
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

/* Returns what the command printed, or NULL. */
static char *ask_slurm(char **words, GError **error)
{
    g_auto(GStrv) environment = unfiltered_environment();
    char *printed = child_output(words, environment, error);
    if (!printed && error && (*error)->domain == G_SPAWN_ERROR)
        error_prefix(error, "--runner slurm needs Slurm's commands: ");
    else if (!printed)
        error_prefix(error, "%s failed: ", words[0]);
    return printed ? g_strchug(printed) : NULL;
}

/* The groups of the first match in a command's output, counted from 1, or NULL. */
static char **find_in_output(const char *pattern, const char *output)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return output && g_regex_match(regex, output, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

/* 0 where arrays are disabled. */
static unsigned largest_array(void)
{
    static const char *const limits[] = {"^MaxArraySize\\s*=\\s*(\\d+)",
                                         "(?i)\\bmax_array_tasks=(\\d+)"};
    g_autofree char *configuration =
        ask_slurm((char *[]){"scontrol", "show", "config", NULL}, NULL);
    uint64_t most = MOST_TASKS;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_auto(GStrv) found = find_in_output(limits[i], configuration);
        uint64_t limit = found ? g_ascii_strtoull(found[1], NULL, 10) : most;
        most = MIN(most, limit);
    }
    return (unsigned)most;
}

static char *script_for(GPtrArray *points, unsigned tasks)
{
    g_autofree char *quoted_farside = g_shell_quote(child_farside());
    GString *script = g_string_new(NULL);
    g_string_printf(script, "#!/bin/sh\nrun() { %s sweep --run-point \"$1\"; }\n", quoted_farside);
    g_string_append_printf(script, "case %s in\n", tasks > 1 ? "$SLURM_ARRAY_TASK_ID" : "0");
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

/* Returns what sbatch printed. A size of 0 makes a plain job. */
static char *submit_array(const struct study *study, GPtrArray *points, unsigned size,
                          GError **error)
{
    unsigned tasks = MAX(size, 1);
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
    g_string_append(g_string_prepend(log, "--output="),
                    size > 0 ? "/slurm-%a.log" : "/slurm-0.log");
    g_auto(GStrv) words = WORDS_JOIN(
        WORDS("sbatch", "--parsable", "--job-name=farside", "--chdir", study->folder, log->str),
        size > 0 ? WORDS(array) : NULL, study->slurm_options, WORDS(path));
    return ask_slurm(words, error);
}

/* A site's sbatch may print more than the line "ID" or "ID;CLUSTER". */
static bool read_job(const char *printed, struct job *job, GError **error)
{
    g_auto(GStrv) found = find_in_output("^(\\d+)(?:;(\\S+))?$", printed);
    if (!found)
        return error_set(error, "sbatch printed \"%s\", and no job id", printed);
    job->id = g_strdup(found[1]);
    job->cluster_option = found[2] ? g_strconcat("--clusters=", found[2], NULL) : NULL;
    return true;
}

/* Only a refusal tells of the limits of another cluster, or of those on a user's queued jobs. */
static bool submit(const struct study *study, GPtrArray *points, struct job *job, GError **error)
{
    unsigned largest = largest_array();
    for (unsigned size = MIN(points->len, largest);; size /= 2) {
        unsigned tasks = MAX(size, 1);
        g_autoptr(GError) refusal = NULL;
        g_autofree char *printed = submit_array(study, points, size, &refusal);
        if (printed && tasks < points->len)
            message_print("%u points share %u Slurm task%s, so allow for that in a task's time",
                          points->len, tasks, tasks == 1 ? "" : "s");
        if (printed)
            return read_job(printed, job, error);
        bool too_many = strstr(refusal->message, "Invalid job array specification") ||
                        strstr(refusal->message, "MaxSubmitJob");
        if (!too_many || size == 0)
            return error_set(error, "%s", refusal->message);
    }
}

/* A controller that does not answer says nothing about the job. */
static bool job_has_ended(struct job *job)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *listed = ask_slurm((char *[]){"squeue", "--noheader", "--format=%i", "--jobs",
                                                   job->id, job->cluster_option, NULL},
                                        &error);
    /* With --clusters, a line "CLUSTER: NAME" may come first. */
    g_auto(GStrv) task = find_in_output("^\\s*\\d", listed);
    if (listed || strstr(error->message, "Invalid job id"))
        return !task;
    if (!job->doubted)
        message_print("warning: still waiting for job %s, though %s", job->id, error->message);
    job->doubted = true;
    return false;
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

static bool await(struct job *job, GPtrArray *waiting, GError **error)
{
    bool ended = false;
    for (int looks = 1; collect(waiting) < waiting->len && !ended; looks++) {
        if (study_is_interrupted()) {
            g_autofree char *cancelled =
                ask_slurm((char *[]){"scancel", job->id, job->cluster_option, NULL}, error);
            return cancelled != NULL;
        }
        g_usleep(LOOK_MICROSECONDS);
        ended = looks % LOOKS_PER_QUERY == LOOKS_TO_FIRST_QUERY && job_has_ended(job);
    }
    for (unsigned i = 0; i < waiting->len; i++)
        if (!((struct point *)waiting->pdata[i])->finished)
            runner_give_up(waiting->pdata[i],
                           "its Slurm task ended without a result; see the slurm-*.log files");
    return true;
}

bool runner_slurm(const struct study *study, GPtrArray *waiting, GError **error)
{
    struct job job = {0};
    if (!submit(study, waiting, &job, error))
        return false;
    message_print("submitted %u points as Slurm job %s%s%s", waiting->len, job.id,
                  job.cluster_option ? ", with " : "",
                  job.cluster_option ? job.cluster_option : "");
    bool awaited = await(&job, waiting, error);
    g_free(job.id);
    g_free(job.cluster_option);
    return awaited;
}
