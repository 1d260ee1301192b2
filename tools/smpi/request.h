/* smpirun's command line. */
#pragma once

#include "sim/options.h"

struct request {
    struct sim_options options;
    char **command;           /* the program and its arguments; may be empty in a replay */
    char **wrapper;           /* may be NULL */
    const char *replay;       /* a trace, or NULL */
    const char *trace_format; /* "paje", "ti" or NULL */
    const char *trace_file;
    const char *scratch_folder; /* NULL for the usual one */
    bool keep_scratch;
    bool display_timing;
};

/* Prints the help or the version and exits, if that is what was asked for. */
bool request_parse(struct request *request, char **words, GError **error);
