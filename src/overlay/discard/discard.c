#include "overlay/discard/discard.h"

#include "base/message.h"
#include "overlay/discard/holes.h"
#include "overlay/overlay.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TINY = 1 << 10, SMALL = 8 << 10, LONGEST_FORMATTED = 1 << 20 };

/* Each counts the times that some file gained what an open one may have been found to lack. */
static unsigned formats_begun = 1, losses_noted = 1;

void discard_init(int64_t room)
{
    room_init(room);
}

/* Writing. */

struct discard_writer discard_begin(struct discard_file *file, int fd)
{
    struct discard_writer writer = {.file = file, .fd = fd};
    syscall(SYS_fstat, fd, &writer.status); /* which no view stops */
    if (writer.status.st_blocks == 0 || writer.status.st_size == 0) {
        room_release(&writer.status);
        file->format = FORMAT_BLANK;
        file->format_age = formats_begun;
    }
    return writer;
}

/* Whether the call's length, and its place in the file, make it worth looking at its memory. */
static bool may_keep(struct discard_writer *writer, int64_t offset, int64_t length)
{
    struct discard_file *file = writer->file;
    if (length > DISCARD_LONGEST_KEPT)
        return false;
    if (!format_is_known(file->format) && file->format_age != formats_begun) {
        file->format = format_of_file(writer->fd);
        file->format_age = formats_begun;
    }
    return length < DISCARD_LARGE || file->format != FORMAT_PLAIN || format_may_begin_at(offset);
}

/* Through the kernel, since a program that discards need not have the memory that it names. */
static struct format_head head_of(struct discard_call call)
{
    struct format_head head = {0};
    struct iovec into = {head.bytes, MIN(sizeof head.bytes, (size_t)call.length)};
    int error = errno;
    syscall(SYS_process_vm_readv, syscall(SYS_getpid), &into, 1L, call.memory, (long)call.count,
            0L);
    errno = error;
    return head;
}

static bool is_in_netcdf_header(const struct discard_writer *writer, int64_t offset)
{
    struct discard_file *file = writer->file;
    if (offset > DISCARD_LONGEST_KEPT)
        return false;
    if (offset > 0 && file->header_size <= 0)
        file->header_size = format_netcdf_header_size(writer->fd);
    return offset == 0 || file->header_size < 0 || offset < file->header_size;
}

static void note_format(struct discard_file *file, enum format begun)
{
    if (format_is_known(begun)) {
        formats_begun += begun != file->format;
        file->header_size = 0;
    }
    if (format_is_known(begun) || file->format == FORMAT_BLANK)
        file->format = begun;
}

static bool may_be_hdf5(const struct discard_file *file)
{
    return file->format == FORMAT_HDF5 || file->format == FORMAT_BLANK;
}

static bool is_metadata(const struct discard_writer *writer, struct discard_call call)
{
    struct discard_file *file = writer->file;
    if (may_be_hdf5(file) || format_may_begin_at(call.offset)) {
        struct format_head head = head_of(call);
        note_format(file, format_begun_by(&head, call.offset));
        if (may_be_hdf5(file))
            return format_is_hdf5_structure(&head);
    }
    return file->format == FORMAT_NETCDF && is_in_netcdf_header(writer, call.offset);
}

/* ROOM_KINDS if it is too long to be kept. */
static enum room_kind kind_of_data(struct discard_call call, bool formatted)
{
    int64_t length = call.length;
    if (call.offset == 0 && length < DISCARD_LARGE)
        return ROOM_BEGINNING;
    if (length <= TINY)
        return formatted ? ROOM_FORMATTED_TINY : ROOM_TINY;
    if (length <= SMALL)
        return formatted ? ROOM_FORMATTED_SMALL : ROOM_SMALL;
    if (length < DISCARD_LARGE)
        return formatted ? ROOM_FORMATTED_MEDIUM : ROOM_MEDIUM;
    return formatted && length <= LONGEST_FORMATTED ? ROOM_FORMATTED_LARGE : ROOM_KINDS;
}

bool discard_consider(struct discard_writer *writer, struct discard_call call)
{
    if (!may_keep(writer, call.offset, call.length))
        return false;
    enum room_kind kind = is_metadata(writer, call)
                              ? ROOM_METADATA
                              : kind_of_data(call, format_is_known(writer->file->format));
    if (kind == ROOM_KINDS)
        return false;
    writer->stream = (struct room_stream){kind, (int)call.length};
    writer->allowed = room_for(writer->stream);
    writer->needed = writer->counted_to = 0;
    return true;
}

bool discard_fits(struct discard_writer *writer, struct range piece)
{
    int64_t block = MAX(piece.begin - piece.begin % HOLES_BLOCK, writer->counted_to), data = -1;
    for (; block < piece.end && writer->needed <= writer->allowed; block += HOLES_BLOCK) {
        if (data < block)
            data = holes_skip(writer->fd, (struct range){block, INT64_MAX});
        if (data - block >= HOLES_BLOCK)
            writer->needed += HOLES_BLOCK;
    }
    writer->counted_to = block;
    bool fits = writer->needed <= writer->allowed;
    if (!fits && writer->stream.kind == ROOM_METADATA)
        message_warn_once("io.data=discard has no room left for the metadata of HDF5 and netCDF "
                          "files, so they may not open again; raise io.keep");
    return fits;
}

void discard_keep(struct discard_writer *writer)
{
    if (writer->needed == 0)
        return;
    /* A write of many pieces may have reserved the blocks between them too. */
    int64_t before = writer->status.st_blocks;
    syscall(SYS_fstat, writer->fd, &writer->status);
    int64_t grown = (writer->status.st_blocks - before) * S_BLKSIZE;
    room_take(writer->stream, &writer->status, MAX(writer->needed, grown));
}

int discard_drop(struct discard_writer *writer, struct range span)
{
    struct discard_file *file = writer->file;
    if (!file->loss_age || span.begin < file->first_loss) {
        file->first_loss = overlay_first_loss(writer->fd, span.begin);
        file->loss_age = ++losses_noted;
    }
    return span.end <= writer->status.st_size ? 0 : holes_extend(writer->fd, span.end);
}

void discard_before_removal(const char *path)
{
    struct stat status;
    int error = errno;
    if (!room_is_untouched() && lstat(path, &status) == 0 && status.st_nlink == 1)
        room_release(&status);
    errno = error;
}

/* Reading. */

struct range discard_lost_part(struct discard_file *file, int fd, struct range read)
{
    if (!file->loss_age || (file->loss_age != losses_noted && read.begin < file->first_loss)) {
        int64_t known = file->loss_age ? file->first_loss : INT64_MAX;
        file->first_loss = overlay_first_loss(fd, known);
        file->loss_age = losses_noted;
    }
    return (struct range){CLAMP(file->first_loss, read.begin, read.end), read.end};
}

struct range discard_next_kept(int fd, struct range read, struct range lost)
{
    return read.begin < lost.begin ? (struct range){read.begin, MIN(read.end, lost.begin)}
                                   : holes_next_data(fd, read);
}

static bool has_hole(int fd, struct range range)
{
    return range_length(holes_next_data(fd, range)) < range_length(range);
}

static bool is_zeros(int fd, struct range range)
{
    static const char zeros[HOLES_BLOCK];
    char bytes[HOLES_BLOCK];
    ssize_t size = pread(fd, bytes, MIN(sizeof bytes, (size_t)range_length(range)), range.begin);
    return size == range_length(range) && memcmp(bytes, zeros, (size_t)size) == 0;
}

/* The ends of a dropped write may share their blocks with kept bytes. */
bool discard_check_read(int fd, struct range piece, const char *path)
{
    static bool told;
    struct range around = {MAX(piece.begin - HOLES_BLOCK, 0), piece.end + HOLES_BLOCK};
    if (told || range_is_empty(piece) ||
        !(has_hole(fd, piece) || (has_hole(fd, around) && is_zeros(fd, piece))))
        return !told;
    told = true;
    message_warn_once("the program reads bytes of %s that io.data=discard has dropped; such reads "
                      "give zeros, or leave their buffers as they were",
                      path);
    return false;
}
