/* For a test program that has several ways to do one thing, each in a function by_NAME. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct way {
    const char *name;
    void (*run)(void);
};

#define WAY(name) ((struct way){#name, by_##name})

/* The list ends with an empty one. */
static inline void run_way(const char *name, const struct way *way)
{
    while (way->name && strcmp(way->name, name) != 0)
        way++;
    if (!way->name) {
        fprintf(stderr, "there is no way %s\n", name);
        exit(1);
    }
    way->run();
}
