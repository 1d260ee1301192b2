/* A file's names. */
#pragma once

#include <stdbool.h>

struct paths {
    char *host;     /* as the kernel resolves it, if the calls are timed */
    char *modelled; /* NULL if calls on it are not timed */
};

/* `follow` is for a link at the end of the path. */
struct paths paths_of(int folder_fd, const char *path, bool follow);
void paths_clear(struct paths *paths);
