/* The folder that holds what a view has made, flat and under numbers. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* The owner of what no layer may alter. */
enum { SCRATCH_NO_LAYER = 0 };

void scratch_init(const char *parent);

/* The folder, which the first call makes. Returns NULL with errno set if it cannot. */
const char *scratch_folder(void);

/* A path in it that was never used, which belongs to `owner`, or NULL with errno set. */
char *scratch_new_path(int owner);

/* Returns -1 for a path that is not in the folder. */
int scratch_owner(const char *host);

/* The lowest offset at which a file of the folder's has had bytes dropped, or INT64_MAX. */
int64_t scratch_first_loss(const char *host);
void scratch_set_first_loss(const char *host, int64_t offset);

/* Whether `host` is the folder itself. */
bool scratch_is(const char *host);

/* Removes what belongs to those in a set of owners. */
void scratch_drop(GHashTable *owners);

void scratch_remove(void);

/* Makes `to` like the one file, link or empty folder `from`, with its mode and times. Holes stay
 * holes. Returns an errno, and leaves nothing if it fails. */
int scratch_copy(const char *from, const char *to, bool with_data);

/* The same for a regular file `to` that exists, and keeps all its names. */
int scratch_overwrite(const char *from, const char *to);

/* Whether two regular files can be read, and hold the same bytes. */
bool scratch_same_data(const char *one, const char *other);
