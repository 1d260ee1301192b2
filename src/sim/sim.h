/* One whole simulation: options in, the models and ranks set up, outputs and a status out. */
#pragma once

#include "rank/rank.h"
#include "sim/options.h"

struct sim_job {
    const char *name;     /* its command line or trace, for the summary */
    int ranks;            /* 0: one for each slot of the hostfile, or else 1 */
    int first_host;       /* -1: the first after those of earlier jobs */
    const char *hostfile; /* in place of the options' */
    const int *hosts;     /* if not NULL, each rank's host and core, as a trace recorded them */
    const int *cores;
    const char *recorded_outcome; /* of its trace's run, if that did not end well */
    sim_time start;
    struct rank_program program;
};

struct sim_request {
    const struct sim_options *options;
    /* The command that repeats the run: the options as the user gave them, if not `options`, and
     * what follows them, quoted for a shell. */
    const struct sim_options *given_options;
    const char *command_end;
    const char *platform_xml;   /* if not NULL, the text of options->platform */
    const char *script_layouts; /* see script_layouts.h; may be NULL */
    const struct sim_job *jobs;
    int job_count;
    bool payload;           /* false for a replay */
    bool only_keeps_time;   /* for a script, so the view of the files is not its concern */
    volatile sim_time *end; /* if not NULL, it gets the predicted time as soon as that is known */
};

/* Runs to the end, prints the summary, writes the outputs and returns the exit status. Bad input
 * gives a message and a failing status. A fatal error inside the run does all that and ends the
 * process. A process runs one simulation. */
int sim_run(const struct sim_request *request);

/* Whether a run with these options has io.data=discard. Their mistakes are left to that run. */
bool sim_will_discard(const struct sim_options *options);
