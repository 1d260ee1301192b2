#include "replay/slowdown.h"

#include "base/message.h"
#include "base/units.h"
#include "summary/observer.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static sim_time *alone; /* each job's own time, in memory shared with the children */

static int stay_idle(void *arg)
{
    (void)arg;
    return EXIT_SUCCESS;
}

/* The other jobs keep their nodes, so that this one has the same place on the same machine. */
static _Noreturn void run_alone(const struct sim_request *together, int index)
{
    const struct sim_options *all = together->options;
    struct sim_options options = *all;
    options.quiet = true;
    options.check = options.show_placement = false;
    options.report = options.summary = options.accesses = NULL;
    struct sim_job *jobs = g_memdup2(together->jobs, (size_t)together->job_count * sizeof *jobs);
    for (int i = 0; i < together->job_count; i++) {
        jobs[i].start = 0;
        if (i != index)
            jobs[i].program.main = stay_idle;
    }
    struct sim_request request = *together;
    request.options = &options;
    request.jobs = jobs;
    sim_time *times = g_steal_pointer(&alone);
    int status = sim_run(&request);
    times[index] = engine_now();
    _exit(status);
}

bool slowdown_prepare(const struct sim_request *request)
{
    alone = mmap(NULL, (size_t)request->job_count * sizeof *alone, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < request->job_count; i++) {
        pid_t child = alone == MAP_FAILED ? -1 : fork();
        if (child == 0)
            run_alone(request, i);
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            message_fatal("cannot start a process: %s", g_strerror(errno));
        if (status != 0) {
            message_print("%s could not be replayed alone", request->jobs[i].name);
            return false;
        }
    }
    return true;
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)error;
    if (!alone || !g_str_equal(result->outcome, "ok"))
        return true;
    JsonArray *jobs = json_object_get_array_member(result->summary, "jobs");
    for (int i = 0; i < run->job_count; i++) {
        JsonObject *job = json_array_get_object_element(jobs, (unsigned)i);
        double own = time_to_seconds(alone[i]);
        double shared =
            json_object_get_double_member(job, "end_seconds") - time_to_seconds(run->jobs[i].start);
        double slowdown = own > 0 ? shared / own : 1;
        json_object_set_double_member(job, "alone_seconds", own);
        json_object_set_double_member(job, "slowdown", slowdown);
        g_string_append_printf(result->text, "  job %d, %s: %s against %s alone, slowdown %.2f\n",
                               i + 1, run->jobs[i].name, units_format(shared, UNIT_TIME).text,
                               units_format(own, UNIT_TIME).text, slowdown);
    }
    return true;
}

OBSERVER(slowdown, 48, NULL, finish);
