/* Reads and writes. */
#include "models/storage/storage.h"
#include "preload/posix/dropping.h"
#include "preload/posix/posix.h"
#include "preload/posix/requests.h"
#include "preload/posix/streams.h"
#include "preload/waits/pipes.h"
#include "rank/files.h"
#include "rank/first_touch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { AT_POSITION = -1 };

struct transfer {
    enum posix_op op;
    const struct iovec *pieces;
    int count;
    off_t offset; /* or AT_POSITION */
    int flags;    /* of preadv2 and pwritev2 */
};

static ssize_t on_host(int host, const struct transfer *transfer)
{
    return (transfer->op == POSIX_WRITE ? REAL(pwritev2) : REAL(preadv2))(
        host, transfer->pieces, transfer->count, transfer->offset, transfer->flags);
}

static void touch_pieces(const struct transfer *transfer)
{
    for (int i = 0; i < MIN(transfer->count, IOV_MAX); i++)
        posix_touch(transfer->pieces[i].iov_base, transfer->pieces[i].iov_len,
                    transfer->op == POSIX_READ);
}

static int64_t size_of(const struct transfer *transfer)
{
    size_t size = 0;
    for (int i = 0; i < MIN(transfer->count, IOV_MAX); i++)
        size += MIN(transfer->pieces[i].iov_len, DESCRIPTOR_LARGEST_TRANSFER - size);
    return (int64_t)size;
}

static int64_t offset_of(int host, const struct opening *opening, const struct transfer *transfer)
{
    if (transfer->op == POSIX_WRITE && opening->flags & O_APPEND)
        return descriptor_host_size(host);
    return transfer->offset == AT_POSITION ? REAL(lseek)(host, 0, SEEK_CUR) : transfer->offset;
}

static ssize_t move_kept(int host, struct opening *opening, const struct transfer *transfer,
                         const struct posix_call *call)
{
    struct discard_call whole = {call->offset, call->bytes, transfer->pieces, transfer->count};
    ssize_t moved =
        (call->op == POSIX_WRITE ? dropping_write : dropping_read)(opening, host, whole);
    if (moved == DROPPING_PASSED)
        return on_host(host, transfer);
    if (moved >= 0 && transfer->offset == AT_POSITION)
        REAL(lseek)(host, call->offset + moved, SEEK_SET);
    return moved;
}

/* The host gives no reason for a short write, but does for the next byte. */
static ssize_t write_one_more(int host, const struct transfer *transfer, ssize_t moved)
{
    const struct iovec *piece = transfer->pieces;
    size_t skipped = (size_t)moved;
    for (; skipped >= piece->iov_len; piece++)
        skipped -= piece->iov_len;
    struct transfer rest = {
        POSIX_WRITE, &(struct iovec){(char *)piece->iov_base + skipped, 1}, 1,
        transfer->offset == AT_POSITION ? AT_POSITION : transfer->offset + moved, transfer->flags};
    return on_host(host, &rest);
}

/* Fills in the call whose time is to be spent, unless it returns -1. */
static ssize_t move_data(int fd, struct opening *opening, const struct transfer *transfer,
                         struct posix_call *call)
{
    int host = descriptor_on_host(fd);
    bool write = transfer->op == POSIX_WRITE;
    *call = (struct posix_call){transfer->op, opening->number,
                                .offset = offset_of(host, opening, transfer), size_of(transfer)};
    if ((opening->flags & O_ACCMODE) == (write ? O_RDONLY : O_WRONLY) || call->offset < 0 ||
        call->offset > INT64_MAX - call->bytes)
        return on_host(host, transfer); /* for the error */
    if (write && !posix_io_fits(call)) {
        errno = ENOSPC;
        return -1;
    }
    FILLS_MEMORY(write ? NULL : opening->rank, call->bytes);
    ssize_t moved = storage_discards_data() && call->bytes > 0 && transfer->count <= IOV_MAX
                        ? move_kept(host, opening, transfer, call)
                        : on_host(host, transfer);
    ssize_t more =
        write && moved >= 0 && moved < call->bytes ? write_one_more(host, transfer, moved) : 0;
    if (moved < 0 || more < 0)
        files_check_host(errno, opening->paths.modelled);
    moved += MAX(more, 0);
    if (write)
        call->bytes = moved;
    else if (moved > 0 && call->offset + moved > posix_io_size(opening->rank, opening->number))
        posix_io_notice_size(opening->paths.modelled, descriptor_host_size(host));
    return moved;
}

/* Only the file's own rank spends time on it. */
static ssize_t transfer_modelled(int fd, const struct transfer *transfer, struct posix_call *later,
                                 const void *caller)
{
    struct opening *opening = descriptor_find(fd)->opening;
    struct visit visit = descriptor_visit(descriptor_find(fd), caller);
    struct posix_call call = {0};
    ssize_t moved = visit.timed ? move_data(fd, opening, transfer, later ? later : &call)
                                : on_host(descriptor_on_host(fd), transfer);
    if (moved >= 0 && !later)
        visit_spend(&visit, call);
    visit_end(&visit);
    return moved;
}

static ssize_t transfer_any(int fd, struct transfer transfer, const void *caller)
{
    touch_pieces(&transfer);
    if (descriptor_find(fd))
        return transfer_modelled(fd, &transfer, NULL, caller);
    if (!streams_take(fd) && transfer.offset == AT_POSITION && !transfer.flags && pipes_take(fd))
        return pipes_transfer(fd, transfer.op, transfer.pieces, transfer.count, true);
    if (!streams_take(fd) || transfer.offset != AT_POSITION || transfer.count < 1)
        return on_host(streams_descriptor(fd), &transfer);
    if (transfer.op == POSIX_WRITE)
        return streams_write(fd, transfer.pieces, transfer.count);
    return streams_read(fd, transfer.pieces[0].iov_base, transfer.pieces[0].iov_len);
}

static bool is_ordinary(int fd)
{
    return !descriptor_find(fd) && !streams_take(fd) && !pipes_take(fd);
}

/* To the calls with an offset, -1 is as wrong as any other negative one. */
static off_t explicit_offset(off_t offset)
{
    return offset < 0 ? AT_POSITION - 1 : offset;
}

ssize_t posix_stream_transfer(int fd, enum posix_op op, void *bytes, size_t size,
                              const void *caller)
{
    struct iovec piece = {bytes, size};
    return transfer_any(fd, (struct transfer){op, &piece, 1, AT_POSITION, 0}, caller);
}

ssize_t transfer_for_request(int fd, enum posix_op op, void *bytes, size_t size, off_t offset,
                             struct posix_call *call)
{
    struct transfer transfer = {op, &(struct iovec){bytes, size}, 1, explicit_offset(offset), 0};
    touch_pieces(&transfer);
    return transfer_modelled(fd, &transfer, call, NULL);
}

INTERPOSE ssize_t read(int fd, void *bytes, size_t size)
{
    posix_touch(bytes, size, true);
    return is_ordinary(fd) ? REAL(read)(fd, bytes, size)
                           : posix_stream_transfer(fd, POSIX_READ, bytes, size, CALLER);
}

INTERPOSE ssize_t write(int fd, const void *bytes, size_t size)
{
    posix_touch((void *)bytes, size, false);
    return is_ordinary(fd) ? REAL(write)(fd, bytes, size)
                           : posix_stream_transfer(fd, POSIX_WRITE, (void *)bytes, size, CALLER);
}

INTERPOSE ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    struct transfer transfer = {POSIX_READ, &(struct iovec){bytes, size}, 1,
                                explicit_offset(offset), 0};
    return transfer_any(fd, transfer, CALLER);
}
ALSO_NAMED(pread, pread64);

INTERPOSE ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    struct transfer transfer = {POSIX_WRITE, &(struct iovec){(void *)bytes, size}, 1,
                                explicit_offset(offset), 0};
    return transfer_any(fd, transfer, CALLER);
}
ALSO_NAMED(pwrite, pwrite64);

INTERPOSE ssize_t readv(int fd, const struct iovec *pieces, int count)
{
    return transfer_any(fd, (struct transfer){POSIX_READ, pieces, count, AT_POSITION, 0}, CALLER);
}

INTERPOSE ssize_t writev(int fd, const struct iovec *pieces, int count)
{
    return transfer_any(fd, (struct transfer){POSIX_WRITE, pieces, count, AT_POSITION, 0}, CALLER);
}

INTERPOSE ssize_t preadv(int fd, const struct iovec *pieces, int count, off_t offset)
{
    struct transfer transfer = {POSIX_READ, pieces, count, explicit_offset(offset), 0};
    return transfer_any(fd, transfer, CALLER);
}
ALSO_NAMED(preadv, preadv64);

INTERPOSE ssize_t pwritev(int fd, const struct iovec *pieces, int count, off_t offset)
{
    struct transfer transfer = {POSIX_WRITE, pieces, count, explicit_offset(offset), 0};
    return transfer_any(fd, transfer, CALLER);
}
ALSO_NAMED(pwritev, pwritev64);

INTERPOSE ssize_t preadv2(int fd, const struct iovec *pieces, int count, off_t offset, int flags)
{
    return transfer_any(fd, (struct transfer){POSIX_READ, pieces, count, offset, flags}, CALLER);
}
ALSO_NAMED(preadv2, preadv64v2);

INTERPOSE ssize_t pwritev2(int fd, const struct iovec *pieces, int count, off_t offset, int flags)
{
    return transfer_any(fd, (struct transfer){POSIX_WRITE, pieces, count, offset, flags}, CALLER);
}
ALSO_NAMED(pwritev2, pwritev64v2);

/* What _FORTIFY_SOURCE turns read and pread into. */
_Noreturn void __chk_fail(void);

INTERPOSE ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room)
{
    if (size > room)
        __chk_fail();
    return posix_stream_transfer(fd, POSIX_READ, bytes, size, CALLER);
}

INTERPOSE ssize_t __pread_chk(int fd, void *bytes, size_t size, off_t offset, size_t room)
{
    if (size > room)
        __chk_fail();
    return pread(fd, bytes, size, offset);
}
ALSO_NAMED(__pread_chk, __pread64_chk);
