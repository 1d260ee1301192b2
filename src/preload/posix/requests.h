/* What the two interfaces for asynchronous I/O share. A request moves its data at once, and is
 * finished when the model says. Call these as the program. */
#pragma once

#include "preload/posix/descriptor.h"

struct pending_request {
    int file;       /* as in struct posix_call */
    int64_t number; /* 0 if it takes no time */
    sim_time asked; /* when the program last found it unfinished, or TIME_NEVER */
    sim_time began;
};

/* `call` is a POSIX_START_ one, but for its file and number. */
struct pending_request request_begin(int fd, struct posix_call call, const void *caller);

/* Whether it is finished. With `polling`, a rank that keeps asking lets time pass. */
bool request_is_finished(struct pending_request *request, bool polling, const void *caller);

/* Blocks until any of the rank's requests finishes, or the time comes. */
void requests_await_any(sim_time deadline, const void *caller);

/* As pread or pwrite, but it takes no time. Fills in the call that would. */
ssize_t transfer_for_request(int fd, enum posix_op op, void *bytes, size_t size, off_t offset,
                             struct posix_call *call);
