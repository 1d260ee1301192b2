/* A file call's visit to the simulator. It acts on the host's file at once, and then takes its
 * simulated time. */
#pragma once

#include "preload/loader/interpose.h"
#include "rank/posix_io.h"

#define CALLER __builtin_return_address(0)

/* GCC wants an alias to repeat its target's attributes, and Clang has no way to say so. */
#if __has_attribute(copy)
#define ATTRIBUTES_OF(name) __attribute__((copy(name)))
#else
#define ATTRIBUTES_OF(name)
#endif

/* Exports `name` under another of glibc's names for it. */
#define ALSO_NAMED(name, other) \
    INTERPOSE extern __typeof__(name) name##_as_##other __asm__(#other) \
        __attribute__((alias(#name))) ATTRIBUTES_OF(name)

struct visit {
    const void *caller;
    bool entered;
    bool timed; /* it is the program's own call, on its main thread */
    struct _pthread_cleanup_buffer *cleanups;
};

/* Call this if the simulation runs in a fork of the process that was loaded. */
void visit_note_process(void);

/* A child of vfork shares this memory and looks like its rank, but has descriptors of its own. */
bool visit_is_from_child(void);

/* A library that all ranks share reads its own settings while it holds a lock, so it must not
 * block. */
bool visit_is_from_service(const void *caller);

/* Whether the caller is a rank's program on its main thread, and no such child. */
bool visit_is_for_rank(void);

struct visit visit_begin(const void *caller);

/* Keeps errno. */
void visit_end(const struct visit *visit);

/* Spends the rank's computing, so that what it does next happens at the right time. May block. */
void visit_settle(const struct visit *visit);

/* The same, and what follows is put down to the caller's line. */
void visit_reach(const struct visit *visit);

/* Spends the time of `call`. May block. Keeps errno. */
void visit_spend(const struct visit *visit, struct posix_call call);
