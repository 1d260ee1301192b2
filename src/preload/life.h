/* A rank's life as a process: constructors, main, exit handlers, destructors. */
#pragma once

#include "rank/rank.h"

struct life_program {
    int (*main)(int argc, char **argv, char **environment);
    int argc;
    char **argv;
};

/* What each rank runs. The private objects so far are those that it starts with. */
struct rank_program life_prepare(struct life_program program);
