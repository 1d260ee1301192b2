/* MPI-IO hints, with ROMIO's names and defaults. */
#pragma once

#include "mpi/object/info.h"

enum { HINT_AUTOMATIC, HINT_ENABLE, HINT_DISABLE };
enum { LOCK_MODE_ORDINARY, LOCK_MODE_GROUP, LOCK_MODE_AHEAD }; /* as Cray numbers them */

/* Every field is a word, so that two of these can be compared as bytes. */
struct hints {
    int64_t cb_buffer_size, cb_nodes;
    int64_t cb_read, cb_write, ds_read, ds_write;
    int64_t ind_rd_buffer_size, ind_wr_buffer_size;
    int64_t no_indep_rw, synchronized_flush;
    int64_t min_fdomain_size;
    int64_t striping_unit, striping_factor, overstriping_factor;
    int64_t lustre_co_ratio, lustre_coll_threshold, lustre_ds_in_coll;
    int64_t lustre_lock_ahead, lock_ahead_extents;
    int64_t cray_multiplier, cray_lock_mode;
    const char *cb_config_list; /* interned */
};

extern const struct hints hints_default;

/* Checks --hint. A bad value fails, and an unknown key gets a warning. */
bool hints_check_command_line(GError **error);

/* Which hints a strategy takes. Each is a list of keys that ends with NULL. */
struct hint_rules {
    const char *const *obeyed;         /* beyond those of a new file's layout, which all pass on */
    const char *const *only_at_open;   /* of those; if NULL, the same as in ROMIO */
    const char *const *only_for_reads; /* of those; may be NULL */
};

/* When hints are applied, and whether this rank is the one that tells of those that are ignored. */
struct hint_occasion {
    bool opening, reporting;
    const struct hint_rules *rules; /* NULL takes every hint */
};

/* Lays `info`, which may be NULL, over the hints, and --hint over that. */
void hints_apply(struct hints *hints, const struct info *info, struct hint_occasion occasion);

/* The first key whose values differ, or NULL. */
const char *hints_difference(const struct hints *a, const struct hints *b);

/* A new info object with the hints in force. */
struct info *hints_to_info(const struct hints *hints, const struct hint_rules *rules);

void hints_report_ignored(const char *key, const char *value, const char *reason);

/* The hints in the file that ROMIO_HINTS names, or in /etc/romio-hints, as the environment stands.
 * Returns NULL if the named file cannot be read. The result lasts all run. */
const struct info *hints_of_system(GError **error);

/* Cray's variable. Among the hints of the system it is one key, with all its text for a value. */
#define HINTS_VARIABLE "MPICH_MPIIO_HINTS"

/* The hints that such a text has for the file of that name, as a new info object; NULL if the text
 * is wrong. */
struct info *hints_of_variable(const char *text, const char *name, GError **error);
