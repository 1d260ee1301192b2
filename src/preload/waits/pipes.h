/* Pipes and sockets, while a child or a notice may be what a rank waits for on them. The rank
 * waits in simulated time, and a child that it wakes goes on from the rank's time. Call these as
 * the program. They keep errno, but for their own result. */
#pragma once

#include "event/posix.h"

#include <stdbool.h>
#include <sys/uio.h>

/* Whether the descriptor is such a one. */
bool pipes_take(int fd);

/* As readv or writev. Without `may_block`, the children run ahead of their time instead. */
ssize_t pipes_transfer(int fd, enum posix_op op, const struct iovec *pieces, int count,
                       bool may_block);

/* Goes before any other call that would block until the descriptor has the events of poll. Returns
 * false if a signal has interrupted that. */
bool pipes_await(int fd, short events, bool may_wait);

/* These go around a call that may wake a child. The second returns `result`. */
void pipes_before_news(void);
ssize_t pipes_after_news(ssize_t result);
