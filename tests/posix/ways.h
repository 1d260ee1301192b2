/* For a test program that has several ways to do one thing, each in a function by_NAME. */
#pragma once

#include "support/expect.h"

#include <string.h>

struct way {
    const char *name;
    void (*run)(void);
};

#define WAY(name) ((struct way){#name, by_##name})

/* Runs the one of that name, and returns how long it took. The list ends with an empty one. */
static inline double time_way(const char *name, const struct way *way)
{
    while (way->name && strcmp(way->name, name) != 0)
        way++;
    EXPECT(way->run);
    double began = MPI_Wtime();
    if (way->run)
        way->run();
    return MPI_Wtime() - began;
}
