/* Calling back into the program: attribute copies, error handlers, reductions. */
#pragma once

#include "rank/rank.h"

/* A function of the program whose type depends on whether the _c form of a call was used. */
struct user_function {
    void (*function)(void);
    bool large;
};

/* Runs `statement` on the running rank's fiber as the program's own code, which may call MPI. */
#define CALL_OUT(statement) \
    do { \
        rank_enter_program(); \
        statement; \
        rank_enter_simulator(); \
    } while (0)
