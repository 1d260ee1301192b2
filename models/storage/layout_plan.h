/* A layout as one file system gives it, before a file's targets are chosen. */
#pragma once

#include "models/storage/config.h"
#include "models/storage/setstripe.h"
#include "models/storage/storage.h"

/* Where the objects of one component go. */
struct plan_targets {
    int first;    /* -1: wherever the round robin has come */
    GArray *list; /* of int, or NULL */
};

/* Plans last all run. */
struct layout_plan {
    struct storage_layout layout;
    struct plan_targets *targets; /* for each component, or one */
    int64_t most_bytes;           /* of a file */
    const char *text;             /* as options of lfs setstripe */
    enum layout_source source;
};

/* What `request` leaves open comes from `above` if both are plain, and else from the settings.
 * `above` may be NULL. */
const struct layout_plan *layout_plan_new(const struct filesystem *filesystem,
                                          const struct setstripe *request,
                                          const struct layout_plan *above, GError **error);

/* That of the settings, or of hints. Equal calls give the same plan. */
const struct layout_plan *layout_plan_plain(struct filesystem *filesystem,
                                            const struct storage_open *hints);

/* Appends it for another process of this build, which loads it and moves `*at` past it. */
void layout_plan_save(const struct layout_plan *plan, GByteArray *bytes);
struct layout_plan *layout_plan_load(const uint8_t **at);
