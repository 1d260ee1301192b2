/* The data that a node keeps for reading, and reading ahead. */
#pragma once

#include "models/storage/rpc.h"

/* Notes a rank's read, and returns the part of the file that is worth fetching after it. */
struct range cache_read_ahead(struct file_view *view, int rank, struct range read);
void cache_end_reading(struct file_view *view, int rank);

/* Asks the targets for whatever of the file's `range` is neither kept nor on its way. */
void cache_fetch(struct file_view *view, struct range range);

/* Awaits the object's `gap`, for which another simulation has asked. */
void cache_adopt_request(struct stream *stream, struct range gap, struct booked_request booked);

struct cached_piece {
    int64_t bytes;
    bool is_new; /* it has been fetched, and is read for the first time */
};

/* Tells how much of the beginning of the object's `range` comes in one piece, and runs `ready`,
 * perhaps at once, when that is there. */
void cache_await(struct stream *stream, struct range range, struct cached_piece *piece,
                 struct callback ready);

/* Runs `ready`, perhaps at once, when the node has that page of the object. To have any of its
 * bytes is to have it all. */
void cache_await_page(struct stream *stream, struct range page, struct callback ready);

/* Keeps `range` of the object, which the node has written. */
void cache_keep(struct stream *stream, struct range range);

/* Drops what is kept of the file's `range`, in one object or in ALL_OBJECTS. */
void cache_forget(struct file_view *view, int object, struct range range);

/* Drops all of the file if another node has written it, as a client without locks must. */
void cache_revalidate(struct file_view *view);
