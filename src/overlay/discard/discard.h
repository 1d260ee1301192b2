/* What io.data=discard keeps of the bytes that ranks write, for POSIX calls and MPI-IO alike. Kept
 * bytes are in the view's files, and dropped ones are holes there. docs/files.md has the rule. */
#pragma once

#include "base/range.h"
#include "overlay/discard/formats.h"
#include "overlay/discard/room.h"

#include <sys/uio.h>

enum {
    DISCARD_LARGE = 64 << 10,        /* a read of this length is given nothing for a hole */
    DISCARD_LONGEST_KEPT = 16 << 20, /* the bytes of a longer write are never looked at */
};

/* `room` is the most host space that kept writes may take. */
void discard_init(int64_t room);

/* What is known of an open file. It starts as zeros. */
struct discard_file {
    enum format format;
    int64_t header_size; /* of netCDF; 0 if it is not known */
    int64_t first_loss;  /* as overlay_first_loss gives it */
    /* These say when the format and the loss were last looked up. */
    unsigned format_age, loss_age;
};

/* One call of one rank's. */
struct discard_call {
    int64_t offset, length; /* of its first byte, and of all its pieces together */
    const struct iovec *memory;
    int count; /* of those, which need hold only a struct format_head, and need not be mapped */
};

/* Writing to a file, which nothing else may change meanwhile. */
struct discard_writer {
    struct discard_file *file;
    int fd;
    struct stat status;
    struct room_stream stream;
    int64_t allowed, needed, counted_to;
};

struct discard_writer discard_begin(struct discard_file *file, int fd);

/* A call is to be written if the first of these, and then the second for each of its pieces, return
 * true. The third then takes the room. */
bool discard_consider(struct discard_writer *writer, struct discard_call call);
bool discard_fits(struct discard_writer *writer, struct range piece);
void discard_keep(struct discard_writer *writer);

/* In place of writing within `span`, makes the file that long. Returns an errno. The caller then
 * punches each piece, as holes.h does. */
int discard_drop(struct discard_writer *writer, struct range span);

/* The part of a read in which holes stand for dropped bytes: none, or all from some offset on. */
struct range discard_lost_part(struct discard_file *file, int fd, struct range read);

/* The first stretch of a read that is to come from the host; empty if there is none. */
struct range discard_next_kept(int fd, struct range read, struct range lost);

/* Tells the user, once, if a piece of the lost part seems to have dropped bytes. Returns whether
 * the user is still untold. */
bool discard_check_read(int fd, struct range piece, const char *path);

/* Call this before `path` loses its file, whose room is then free again. */
void discard_before_removal(const char *path);
