/* Reads, writes and copies under io.data=discard. They act on the host's descriptors, and leave
 * their positions alone. */
#pragma once

#include "preload/posix/descriptor.h"

enum dropping_outcome {
    DROPPING_FAILED = -1, /* with errno set */
    DROPPING_PASSED = -2, /* nothing is done: the call is to be made on the host as it is */
};

/* Each returns one of those, or how many bytes count as moved. */
ssize_t dropping_write(struct opening *opening, int host, struct discard_call call);
ssize_t dropping_read(struct opening *opening, int host, struct discard_call call);
ssize_t dropping_copy(int from, int64_t from_offset, int to, int64_t to_offset, size_t size);
