/* The options of `farside run` and `farside replay`. */
#pragma once

#include "base/error.h"

struct sim_options {
    int ranks; /* 0 if not given */
    int ranks_per_node;
    char *hostfile;
    char *platform;
    char **sets;  /* "KEY=VALUE" and "ID:ATTRIBUTE=VALUE" */
    char **hints; /* "KEY=VALUE" */
    gboolean check;
    gboolean quiet;
    gboolean smpi_placement;
    gboolean show_placement;
    char *trace, *report, *summary, *accesses;
};

/* Adds the options to a command's parser, which fills `options`. */
void sim_options_add(GOptionContext *context, struct sim_options *options);

/* The options as words of a command line, NULL-terminated, which parse back to the same. */
char **sim_options_to_words(const struct sim_options *options);
bool sim_options_from_words(struct sim_options *options, char **words, GError **error);

/* From such words, quoted for a shell, whose paths start in `folder`. That may be NULL. */
bool sim_options_from_text(struct sim_options *options, const char *text, const char *folder,
                           GError **error);

/* Takes the options out of a command that starts with "run" or "replay". Returns the words that are
 * left after that verb, or NULL. */
char **sim_options_from_command(struct sim_options *options, char **command, GError **error);
