/* A run of IOR, in whatever form it was printed. Each result becomes the probe's case for its work.
 */
#pragma once

#include "studies/calibrate/ior_command.h"
#include "studies/calibrate/job_layout.h"
#include "studies/calibrate/rows.h"

struct ior_run {
    GHashTable *options; /* what IOR prints under "Options", as text by name */
    struct ior_command command;
    int release; /* its first number */
    bool has_command, has_hints, in_hints;
    bool found_file; /* which release 4 and later say */
    bool wrote_unevenly;
    double bytes_written; /* by the last write; 0 if this run has none */
    char **row_options;   /* for the run of each row; may be NULL */
};

struct ior_result {
    bool is_read, is_first;
    double block, transfer; /* in bytes */
    double bytes_per_second;
    double seconds, moving_seconds; /* from the open to the close, and between the two */
};

typedef struct ior_run ior_run;
struct ior_run ior_run_new(char **row_options);
void ior_run_clear(struct ior_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ior_run, ior_run_clear)

/* Each of these tells it something that was printed. */
void ior_run_begin(struct ior_run *run, const char *release);
void ior_run_set_option(struct ior_run *run, const char *name, const char *value);
void ior_run_read_remark(struct ior_run *run, const char *line);

bool ior_run_add_result(struct ior_run *run, const struct ior_result *result, const char *where,
                        struct rows *rows, GError **error);

/* The same for a run of which only the command, the job and the rate are known. */
bool ior_run_add_rate(const char *command, struct job_rate rate, char **row_options,
                      const char *where, struct rows *rows, GError **error);
