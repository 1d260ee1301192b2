/* Every parser of users' input, behind one signature. Each has a folder of its name in inputs/. */
#pragma once

#include "base/error.h"

struct parser {
    const char *name;
    /* Returns whether the file was accepted, and sets `error` if not. */
    bool (*parse)(const char *path, GError **error);
};

/* Ends with a NULL name. */
extern const struct parser parsers[];
