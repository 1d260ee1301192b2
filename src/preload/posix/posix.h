/* What the rest of the preloaded library needs of the ranks' files. Call these as the program. */
#pragma once

#include <stdio.h>

/* Flushes and closes the files that the running rank has left open. May block. */
void posix_rank_exit(void);

/* The running rank's share of fflush(NULL). May block. */
void posix_flush_streams(void);

/* freopen, for a stream that is not one of the rank's standard three. */
FILE *posix_freopen(const char *path, const char *mode, FILE *stream);
