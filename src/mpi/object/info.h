/* Info objects. A NULL info is an empty one. */
#pragma once

#include "mpi/core/handle.h"

struct info;

/* NULL for MPI_INFO_NULL and for a handle that is not valid. */
struct info *info_of(MPI_Info handle);

struct info *info_new(void);
struct info *info_copy(const struct info *info);
void info_free(struct info *info);

/* Gives it to the program, which then owns it. */
MPI_Info info_publish(struct info *info);

/* NULL if the key is not set. */
const char *info_get(const struct info *info, const char *key);
void info_set(struct info *info, const char *key, const char *value);

/* Keys are in the order in which they were first set. */
int info_count(const struct info *info);
const char *info_key(const struct info *info, int index);

/* Returns whether the key was set. */
bool info_remove(struct info *info, const char *key);

/* A new info that describes how the running rank was started, as MPI_INFO_ENV does. `argv` may be
 * NULL. */
struct info *info_of_environment(int argc, char **argv);
