/* What a program's imports and globals say about how its ranks can be kept apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct needs {
    /* What fibers would share and the program uses, as a list for a message; or NULL. */
    char *own_state;
    const char *one_process; /* a function that works only among fibers, or NULL */
    bool keeps_descriptors;  /* of kinds that a pool of files cannot set aside */
    bool reads_environment;
    size_t globals; /* the bytes that a switch between fibers would exchange */
};

/* Of the objects that were loaded when it was first asked. */
const struct needs *needs_of_program(void);
