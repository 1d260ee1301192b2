/* Simulates traces. Like sim_run, each function here can be called once in a process. */
#pragma once

#include "base/simtime.h"
#include "replay/import/source.h"
#include "sim/options.h"

struct replay_job {
    struct source source;
    sim_time start;
    int first_host; /* -1: the first after those of earlier jobs */
    const char *hostfile;
};

struct replay_request {
    const struct sim_options *options;
    bool fresh; /* the options of the recorded run do not apply */
    const struct replay_job *jobs;
    int job_count;
};

/* Returns the exit status. With several jobs, it also reports each one's slowdown. */
int replay_run(const struct replay_request *request);

/* Opens and replays one trace, with its recorded options unless `options` replace them. */
int replay_file(const char *path, const struct sim_options *options);
