/* Open files on the host, of which there may be more than the host allows descriptors. Those used
 * least recently are closed, and opened again by name, at the same position, when needed. */
#pragma once

#include <sys/types.h>

struct host_file;

/* As open(2), for an absolute path. Returns NULL with errno set. */
struct host_file *host_file_open(const char *path, int flags, mode_t mode);

/* A descriptor that is good until the next call of a function here, or -1 with errno set. */
int host_file_descriptor(struct host_file *file);

/* Opens the same file anew with other flags, whatever its name is now. Returns an errno. */
int host_file_reopen(struct host_file *file, int flags);

/* Counts a reason more or less for which the file must keep the descriptor that it has now. */
void host_file_hold(struct host_file *file, int change);

/* Returns 0, or -1 with errno set. The file is gone either way. */
int host_file_close(struct host_file *file);

/* Call this before removing or renaming `path`: whoever has it open then keeps a descriptor. */
void host_file_before_unlink(const char *path);

/* How many descriptors the process may have. The first call raises that as far as it may. */
int host_descriptor_limit(void);
