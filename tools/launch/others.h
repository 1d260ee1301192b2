/* The further programs of a job, as in `-n 2 ./a : -n 1 ./b`. */
#pragma once

#include "base/error.h"

/* How many words the command's first program has. A colon ends it only if -n or -np follows. */
unsigned others_begin_at(char **command);

/* The value of LAUNCH_OTHERS for the words from there on. NULL if one of them cannot be run. */
char *others_describe(char **rest, GError **error);
