/* The hints that `farside tune` searches, and what a choice of them is written as. */
#pragma once

#include <json-glib/json-glib.h>
#include <stdbool.h>
#include <stdint.h>

enum knob {
    KNOB_STRIPE_COUNT,
    KNOB_AGGREGATORS, /* in all, or under Cray's driver for each stripe */
    KNOB_LOCK_MODE,
    KNOB_STRIPE_SIZE,
    KNOB_COLLECTIVE, /* collective buffering: 1 on, 0 off */
    KNOB_BUFFER_SIZE,
    KNOB_COUNT
};

enum { MOST_STOPS = 32 };

struct space {
    /* Each knob's values, ascending. One that the run does not have is the single value 0. */
    int64_t stops[KNOB_COUNT][MOST_STOPS];
    int stop_count[KNOB_COUNT];
    int nodes;
    bool stripes_are_fixed; /* they were found to have no effect, and are not offered */
    const char *type;       /* of the file system */
    const char *mount;
    const char *zone; /* by which --set reaches that; empty for the first */
    const char *strategy;
    JsonArray *obeyed; /* the keys of hints */
};

/* A stop for each knob. */
struct choice {
    int stop[KNOB_COUNT];
};

/* The space for the run that gave this summary. Returns false if the run did no MPI-IO. */
bool space_from_summary(struct space *space, JsonObject *summary);

/* The key of a searched hint that --hint fixed in that run, or NULL. */
const char *space_forced_hint(JsonObject *summary);

/* The usual advice: all targets, and an aggregator on each node. */
struct choice space_first_guess(const struct space *space);

/* What a trial's stripes did to the files of the busiest file system. */
struct restriping {
    bool changed;       /* some file has another layout than in the baseline */
    int64_t in_folders; /* files that kept a layout of fs.layouts or of a script's lfs */
    int64_t by_default; /* files that took the file system's stripes */
};

struct restriping space_restriping(const struct space *space, JsonObject *baseline,
                                   JsonObject *trial);

/* The text of a ROMIO_HINTS file. The caller frees each. */
char *choice_as_hints(const struct space *space, struct choice choice);
/* The shell's command that hands those hints to the real library; `path` is their file. */
char *choice_as_export(const struct space *space, struct choice choice, const char *path);
/* The options that give the file system the same stripes as `lfs setstripe` would. */
char **choice_as_options(const struct space *space, struct choice choice);
/* NULL unless the file system is Lustre. */
char *choice_as_setstripe(const struct space *space, struct choice choice);
