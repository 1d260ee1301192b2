/* Replacing libc's functions. A replacement acts only for a rank's program: the simulator's own
 * calls, and those of a process that has no MPI, go to the real function. */
#pragma once

#include "rank/runtime.h"

#include <dlfcn.h>

#define INTERPOSE __attribute__((visibility("default")))

/* The function that `name` would be without Farside: REAL(write)(fd, bytes, count). */
#define REAL(name) \
    (__extension__({ \
        static PER_PROCESS __typeof__(name) *real_function; \
        if (G_UNLIKELY(!real_function)) \
            real_function = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
        real_function; \
    }))

/* Whether the caller is a rank's program on its main thread. Then it may call
 * rank_enter_simulator, block, and return through rank_enter_program, which keeps errno. */
static inline bool called_by_program(void)
{
    return rank_in_program;
}

/* The same, or a thread that the running rank started, which must not block. */
bool called_by_rank(void);

/* To the end of the block, the rank is in the simulator. */
#define IN_SIMULATOR \
    __attribute__((cleanup(return_to_program))) G_GNUC_UNUSED bool from_program = \
        rank_enter_simulator()

/* The value of a call on the host, whose real time is not the rank's computing. */
#define OFF_THE_CLOCK(call) \
    (__extension__({ \
        __attribute__((cleanup(return_to_program))) G_GNUC_UNUSED bool from_program = \
            called_by_program() && rank_enter_simulator(); \
        call; \
    }))

static inline void return_to_program(const bool *from_program)
{
    if (*from_program)
        rank_enter_program();
}
