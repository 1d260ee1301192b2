/* The state in which a view found the host's files, so that a result that rests on them can later
 * be known to be stale. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>

enum stamp_use {
    STAMP_FOUND = 'f',  /* its name was looked up */
    STAMP_READ = 'r',   /* it was opened for its contents */
    STAMP_LISTED = 'l', /* a folder's names were read */
};

struct stamp {
    enum stamp_use use;
    char *path;
    char *state;
};

/* From here on stamps_note takes note, but not of what is in the folder `except`, if there is one.
 */
void stamps_begin(const char *except);

/* Only the first of each path and use counts. `status` is NULL if there is no such file. */
void stamps_note(enum stamp_use use, const char *path, const struct stat *status);

bool stamps_save(const char *path, GError **error);

/* The stamps that were saved there, or NULL. */
GPtrArray *stamps_load(const char *path);

/* The first whose file is not as it was, or NULL. */
const struct stamp *stamps_find_stale(const GPtrArray *stamps);
