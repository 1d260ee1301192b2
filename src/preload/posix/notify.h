/* The signal or the thread with which asynchronous I/O tells of its end. Call these as the program.
 */
#pragma once

#include "preload/posix/requests.h"

#include <signal.h>

/* `event` may be NULL. */
bool notify_is_wanted(const struct sigevent *event);

/* Gives the notice at the simulated time at which the last of the requests finishes. */
void notify_after(const struct sigevent *event, const struct pending_request *requests, int count);

/* The same for a timer that has rung. Call this one from an event. */
void notify_of_timer(struct rank *rank, const struct sigevent *event);

/* Whether the caller is a thread that was started for a notice. */
bool notify_is_its_thread(void);

/* For such a thread, which cannot spend time: has the rank's own do the work. */
void notify_hand_to_rank(struct callback work);
