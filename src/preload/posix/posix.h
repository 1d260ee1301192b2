/* What the rest of the preloaded library needs of the ranks' files. Unless it says otherwise, call
 * these as the program. */
#pragma once

#include "event/posix.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Flushes, unmaps and closes the files that the running rank has left open. May block. */
void posix_rank_exit(void);

/* Then, in the simulator: closes its pipes, so that its children see their ends. May block. */
void posix_leave_children(void);

/* The running rank's share of fflush(NULL). May block. */
void posix_flush_streams(void);

/* freopen, for a stream that is not one of the rank's standard three. */
FILE *posix_freopen(const char *path, const char *mode, FILE *stream);

/* From now on stdio's transfers pass through the replacements. */
void posix_watch_streams(void);
void posix_watch_streams_of_popen(FILE *stream);

/* The rank's standard descriptor `fd` has become a copy of `old_fd`, or with -1 has been closed. */
void posix_redirect_standard(int fd, int old_fd);

/* It has read or written through `host`, its real descriptor. Returns `moved`, and does not block.
 */
ssize_t posix_note_standard(int fd, enum posix_op op, int host, ssize_t moved);

/* For rank_settle: spends the time of what could not block when it was done. */
void posix_spend_owed(void);

/* For the handler of SIGSEGV. Returns whether the fault only told of the use of a mapped file. */
bool posix_take_fault(const void *address, bool write, const void *instruction);

/* For the handler of SIGBUS. Ends the run if the host has no room for a page of a mapped file. */
void posix_explain_bus_error(const void *address);

/* Call this before the kernel reads or writes a buffer, which may be a mapped file. */
void posix_touch(void *bytes, size_t size, bool write);
