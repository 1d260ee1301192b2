/* A node's unwritten data. A run that fills a request leaves at once. Shorter ones wait until they
 * are flushed, room is short, or they would fill all the requests in flight. */
#pragma once

#include "models/storage/rpc.h"

#define WHOLE_FILE ((struct range){0, INT64_MAX})

struct dirty_claim {
    struct stream *stream;
    int64_t bytes;
    struct callback admitted;
};

/* Runs claim->admitted, perhaps at once, when the node may hold that much more. */
void writeback_claim(struct dirty_claim *claim);

/* Adds `range` of the object, whose length has been claimed. */
void writeback_add(struct stream *stream, struct range range);

/* The same for what another simulation has left, which is let in whatever the limits. */
void writeback_adopt(struct stream *stream, struct range range, bool send);

/* And for a request of another simulation that waits only for its reply. */
void writeback_adopt_request(struct stream *stream, struct range hull,
                             struct booked_request booked);

/* Sends what the view holds of the file's `range`, in one object or in ALL_OBJECTS. If there is a
 * `done`, that data goes first, `done` runs as a later event when it is written, and the result is
 * how much it is. */
int64_t writeback_flush_range(struct file_view *view, int object, struct range range,
                              struct callback done);

static inline void writeback_flush(struct file_view *view, int object, struct callback done)
{
    writeback_flush_range(view, object, WHOLE_FILE, done);
}

/* Drops what has not left yet, and lies past the object's new size. `stream` may be NULL. */
void writeback_truncate(struct stream *stream, int64_t size);

/* Likewise all that has not reached its server, for another simulation to write. */
void writeback_give_up(struct stream *stream);

/* Sends all that the nodes hold, and from now on whatever is added. */
void writeback_stop_gathering(void);
