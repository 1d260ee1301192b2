/* The end of a run: the observers' results, the closing summary and the JSON summary. */
#pragma once

#include "summary/observer.h"

struct ending {
    const char *outcome;
    const char *error;      /* what went wrong, already printed; or NULL */
    JsonArray *whereabouts; /* of the ranks, if the run stopped early; taken over */
    const sim_time *job_ends;
    sim_time time;
    struct run_durability durability;
    const struct path *critical_path;
    bool ran_to_end;
    bool quiet;
};

/* Returns whether the outcome is still "ok": no check failed, and every output was written. */
bool closing_report(const struct run_description *run, const struct ending *ending);
