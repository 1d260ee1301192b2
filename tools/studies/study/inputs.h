/* --input: a point runs in a folder that has only the files that it is given. */
#pragma once

#include "base/error.h"

/* `given` and the files that `words` name. A path that leads out of the user's folder is made
 * absolute in `words`, as the point runs elsewhere. */
char **inputs_of_command(char **given, char **words);

/* Gives those of `inputs` that are in `origin` the same names in the working folder. Call it in a
 * view, where that copies nothing. */
bool inputs_bring(const char *origin, char **inputs, GError **error);
