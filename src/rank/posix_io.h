/* The time of POSIX file calls. No data is involved, so a replay calls this as a live run does. */
#pragma once

#include "event/posix.h"
#include "rank/rank.h"

/* Blocks the running rank for the call, and emits a posix_event. A write that does not fit on the
 * modelled devices, or a `file` that is not open, ends the run with a message. */
void posix_io_perform(const struct posix_call *call, site_id site);

/* The same from an event, for a call that is not about a request. It adds branches to the join, and
 * emits nothing. */
void posix_io_start(struct rank *rank, const struct posix_call *call, struct join *join);

/* For a rank that blocks by itself: the end emits the posix_event of a call that stands for that.
 */
struct posix_io_span {
    sim_time began, children_on_files;
};
struct posix_io_span posix_io_begin_span(void);
void posix_io_end_span(struct posix_io_span span, const struct posix_call *call, site_id site);

/* The flags of open(2), as those of a posix_call. */
unsigned posix_io_flags_of_open(int flags, bool existed);

/* Whether the running rank's write would fit on the modelled devices. */
bool posix_io_fits(const struct posix_call *call);

bool posix_io_is_open(int file);

/* The size of a rank's open file in the model. */
int64_t posix_io_size(const struct rank *rank, int file);

/* Whether the request that `call` names is unfinished, or for 0 any of its file's. */
bool posix_io_is_pending(const struct posix_call *call);

/* Runs `then` as that request finishes, or now if it has. */
void posix_io_when_finished(const struct posix_call *call, struct callback then);

/* Blocks until one of the rank's requests finishes, or until `deadline` if that is not TIME_NEVER.
 */
void posix_io_pause(sim_time deadline);

/* Ends that at once, if the rank is in it. */
void posix_io_end_pause(struct rank *rank);

/* Makes a POSIX_CUE, with nothing settled. It does not block. */
void posix_io_cue(void);

/* Another process has changed a file's size. It emits a posix_event, and does not block. */
void posix_io_set_size(const char *path, int64_t size);

/* The same, if the size that the host has shows that. */
void posix_io_notice_size(const char *path, int64_t size);
bool posix_io_size_is_news(const struct rank *rank, const char *path, int64_t size);
