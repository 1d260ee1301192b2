/* A point's folder: how its command is stored, run, and its result read back. The process that runs
 * it may be on another machine. */
#pragma once

#include "studies/study/study.h"

/* `words` follow "farside". */
bool point_write_command(const char *folder, char **words, char **inputs, const char *romio_hints,
                         bool keep, GError **error);

/* Runs the stored command in a view of the user's files, and stores the result. */
bool point_execute(const char *folder, GError **error);

/* Sets `finished`, and the rest of the point if it is. */
void point_read_result(struct point *point);

/* Whether it ran with --keep. */
bool point_has_kept_files(const struct point *point);

/* The state of the files that its run consulted, as overlay/stamps.h has it, or NULL. */
GPtrArray *point_load_stamps(const struct point *point);

void point_forget_result(struct point *point);

void point_free(void *point);
