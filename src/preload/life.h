/* A rank's life as a process: constructors, main, exit handlers, destructors. */
#pragma once

#include "preload/loader/objects.h"

struct life_program {
    int (*main)(int argc, char **argv, char **environment);
    int argc;
    char **argv;
};

/* What each rank runs. The private objects so far are those that it starts with. */
struct rank_program life_prepare(struct life_program program);

/* Catches the exits that libc makes itself, as in err(). Call it just before the ranks start. */
void life_catch_exits(void);

/* Runs, as the program, the constructors that the rank has yet to run for an object that it has
 * opened and for those that the object needs. */
void life_construct(struct object *object);
