/* Shares out the host space that discarding may use, so that no stream of writes can take the room
 * of another kind of write. Its memory grows only with the space that is taken. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum room_kind {
    ROOM_METADATA,
    ROOM_BEGINNING, /* of a file */
    ROOM_TINY,
    ROOM_SMALL,
    ROOM_MEDIUM,
    ROOM_FORMATTED_TINY, /* in HDF5 and netCDF files */
    ROOM_FORMATTED_SMALL,
    ROOM_FORMATTED_MEDIUM,
    ROOM_FORMATTED_LARGE,
    ROOM_KINDS,
};

/* The writes of one kind and one length. */
struct room_stream {
    enum room_kind kind;
    int length;
};

void room_init(int64_t bytes);

/* How many more bytes the stream may take. */
int64_t room_for(struct room_stream stream);

void room_take(struct room_stream stream, const struct stat *file, int64_t bytes);

/* Gives back all that was taken for a file. */
void room_release(const struct stat *file);

bool room_is_untouched(void);
