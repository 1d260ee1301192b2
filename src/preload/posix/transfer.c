/* Reads and writes. */
#include "models/storage/storage.h"
#include "preload/posix/descriptor.h"
#include "preload/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    AT_POSITION = -1,
    LARGEST_TRANSFER = 0x7ffff000, /* Linux's */
    LEAST_DISCARDED = 64 * 1024,   /* logs, headers and other small things stay real */
};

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

static int64_t size_of(const struct transfer *transfer)
{
    size_t size = 0;
    for (int i = 0; i < MIN(transfer->count, IOV_MAX); i++)
        size += MIN(transfer->pieces[i].iov_len, LARGEST_TRANSFER - size);
    return (int64_t)size;
}

static int64_t file_size(int host)
{
    struct stat status;
    return REAL(fstat)(host, &status) == 0 ? status.st_size : 0;
}

static int64_t offset_of(int host, const struct opening *opening, const struct transfer *transfer)
{
    if (transfer->op == POSIX_WRITE && opening->flags & O_APPEND)
        return file_size(host);
    return transfer->offset == AT_POSITION ? REAL(lseek)(host, 0, SEEK_CUR) : transfer->offset;
}

static bool is_hole(int host, int64_t begin, int64_t end)
{
    off_t position = REAL(lseek)(host, 0, SEEK_CUR), data = REAL(lseek)(host, begin, SEEK_DATA);
    bool hole = data < 0 ? errno == ENXIO : data >= end;
    REAL(lseek)(host, position, SEEK_SET);
    return hole;
}

/* A write leaves a hole, and a read of a hole leaves its buffer alone. */
static ssize_t discard(int host, const struct transfer *transfer, const struct posix_call *call)
{
    int64_t size = file_size(host), end = call->offset + call->bytes;
    if (call->op == POSIX_READ) {
        end = CLAMP(size, call->offset, end);
        if (!is_hole(host, call->offset, end))
            return on_host(host, transfer);
    } else if (end > size && REAL(ftruncate)(host, end) != 0) {
        return -1;
    }
    if (transfer->offset == AT_POSITION)
        REAL(lseek)(host, end, SEEK_SET);
    return end - call->offset;
}

static ssize_t transfer_timed(int fd, const struct opening *opening,
                              const struct transfer *transfer, const struct visit *visit)
{
    int host = descriptor_on_host(fd);
    bool write = transfer->op == POSIX_WRITE;
    struct posix_call call = {transfer->op, opening->number,
                              .offset = offset_of(host, opening, transfer),
                              .bytes = size_of(transfer)};
    bool refused = (opening->flags & O_ACCMODE) == (write ? O_RDONLY : O_WRONLY) ||
                   call.offset < 0 || call.offset > INT64_MAX - call.bytes;
    if (!visit->timed || refused)
        return on_host(host, transfer);
    if (write && !posix_io_fits(&call)) {
        errno = ENOSPC;
        return -1;
    }
    ssize_t moved = storage_discards_data() && call.bytes >= LEAST_DISCARDED
                        ? discard(host, transfer, &call)
                        : on_host(host, transfer);
    if (moved < 0)
        return -1;
    if (write)
        call.bytes = moved;
    visit_spend(visit, call);
    return moved;
}

static ssize_t transfer_any(int fd, struct transfer transfer, const void *caller)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (descriptor) {
        struct visit visit = descriptor_visit(descriptor, caller);
        ssize_t moved = transfer_timed(fd, descriptor->opening, &transfer, &visit);
        visit_end(&visit);
        return moved;
    }
    if (!streams_take(fd) || transfer.offset != AT_POSITION || transfer.count < 1)
        return on_host(streams_descriptor(fd), &transfer);
    if (transfer.op == POSIX_WRITE)
        return streams_write(fd, transfer.pieces, transfer.count);
    return streams_read(fd, transfer.pieces[0].iov_base, transfer.pieces[0].iov_len);
}

static bool is_ordinary(int fd)
{
    return !descriptor_find(fd) && !streams_take(fd);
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

INTERPOSE ssize_t read(int fd, void *bytes, size_t size)
{
    return is_ordinary(fd) ? REAL(read)(fd, bytes, size)
                           : posix_stream_transfer(fd, POSIX_READ, bytes, size, CALLER);
}

INTERPOSE ssize_t write(int fd, const void *bytes, size_t size)
{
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
