/* POSIX's asynchronous I/O. As in glibc, the requests of one descriptor take turns. */
#include "preload/posix/notify.h"
#include "preload/posix/requests.h"
#include "preload/waits/vigil.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* What is ours in a control block. glibc leaves these bytes alone. */
struct ours {
    uint32_t mark;
    int file;
    int64_t number;
    sim_time asked, began;
};
_Static_assert(sizeof(struct ours) <= sizeof((struct aiocb *)0)->__glibc_reserved, "no room");

enum { MARK = 0x46617273 };

static void store(const struct aiocb *block, uint32_t mark, struct pending_request request)
{
    struct ours ours = {mark, request.file, request.number, request.asked, request.began};
    memcpy((void *)block->__glibc_reserved, &ours, sizeof ours);
}

static bool is_ours(const struct aiocb *block)
{
    return memcmp(block->__glibc_reserved, &(uint32_t){MARK}, sizeof(uint32_t)) == 0;
}

static struct pending_request load(const struct aiocb *block)
{
    struct ours ours;
    memcpy(&ours, block->__glibc_reserved, sizeof ours);
    return (struct pending_request){ours.file, ours.number, ours.asked, ours.began};
}

static bool is_finished(const struct aiocb *block, bool polling, const void *caller)
{
    if (!is_ours(block))
        return REAL(aio_error)(block) != EINPROGRESS;
    struct pending_request request = load(block);
    bool finished = request_is_finished(&request, polling, caller);
    store(block, MARK, request);
    return finished;
}

static void await(const struct aiocb *block, const void *caller)
{
    if (!is_ours(block))
        TEMP_FAILURE_RETRY(REAL(aio_suspend)(&block, 1, NULL));
    while (!is_finished(block, false, caller))
        requests_await_any(TIME_NEVER, caller);
}

static void start(struct aiocb *block, enum posix_op op, const void *caller)
{
    struct posix_call call = {.op = op};
    ssize_t moved = 0;
    if (op != POSIX_START_SYNC)
        moved = transfer_for_request(
            block->aio_fildes, op == POSIX_START_READ ? POSIX_READ : POSIX_WRITE,
            (void *)block->aio_buf, block->aio_nbytes, block->aio_offset, &call);
    block->__error_code = moved < 0 ? errno : 0;
    block->__return_value = moved;
    call.op = op;
    call.flags = POSIX_IN_TURN;
    struct pending_request request =
        moved < 0 ? (struct pending_request){0} : request_begin(block->aio_fildes, call, caller);
    store(block, MARK, request);
    if (notify_is_wanted(&block->aio_sigevent))
        notify_after(&block->aio_sigevent, &request, 1);
}

struct handed {
    struct aiocb *block;
    enum posix_op op;
    const void *caller;
};

static void start_handed(void *arg)
{
    g_autofree struct handed *handed = arg;
    start(handed->block, handed->op, handed->caller);
}

/* Returns false if it is left to libc. A notice's function often starts the next request. */
static bool take(struct aiocb *block, enum posix_op op, const void *caller)
{
    store(block, 0, (struct pending_request){0});
    if (!descriptor_find(block->aio_fildes))
        return false;
    if (called_by_program()) {
        start(block, op, caller);
        return true;
    }
    if (!notify_is_its_thread() || !notify_is_wanted(&block->aio_sigevent))
        return false;
    block->__error_code = EINPROGRESS;
    struct handed handed = {block, op, caller};
    notify_hand_to_rank(CALLBACK(start_handed, g_memdup2(&handed, sizeof handed)));
    return true;
}

INTERPOSE int aio_read(struct aiocb *block)
{
    return take(block, POSIX_START_READ, CALLER) ? 0 : REAL(aio_read)(block);
}
ALSO_NAMED(aio_read, aio_read64);

INTERPOSE int aio_write(struct aiocb *block)
{
    return take(block, POSIX_START_WRITE, CALLER) ? 0 : REAL(aio_write)(block);
}
ALSO_NAMED(aio_write, aio_write64);

INTERPOSE int aio_fsync(int kind, struct aiocb *block)
{
    bool is_valid = kind == O_SYNC || kind == O_DSYNC;
    return is_valid && take(block, POSIX_START_SYNC, CALLER) ? 0 : REAL(aio_fsync)(kind, block);
}
ALSO_NAMED(aio_fsync, aio_fsync64);

INTERPOSE int aio_error(const struct aiocb *block)
{
    return is_finished(block, true, CALLER) ? REAL(aio_error)(block) : EINPROGRESS;
}
ALSO_NAMED(aio_error, aio_error64);

INTERPOSE ssize_t aio_return(struct aiocb *block)
{
    if (is_ours(block))
        await(block, CALLER);
    return REAL(aio_return)(block);
}
ALSO_NAMED(aio_return, aio_return64);

/* The data has moved already, so nothing can be cancelled. */
INTERPOSE int aio_cancel(int fd, struct aiocb *block)
{
    const struct descriptor *descriptor = called_by_program() ? descriptor_find(fd) : NULL;
    if (!descriptor)
        return REAL(aio_cancel)(fd, block);
    struct posix_call all = {POSIX_AWAIT, .file = descriptor->opening->number};
    bool finished = block ? is_finished(block, false, CALLER) : !posix_io_is_pending(&all);
    return finished ? AIO_ALLDONE : AIO_NOTCANCELED;
}
ALSO_NAMED(aio_cancel, aio_cancel64);

INTERPOSE int aio_suspend(const struct aiocb *const blocks[], int count,
                          const struct timespec *timeout)
{
    bool all_ours = called_by_program(), any = false;
    for (int i = 0; i < count; i++) {
        all_ours &= !blocks[i] || is_ours(blocks[i]);
        any |= blocks[i] != NULL;
    }
    if (!all_ours || !any) {
        /* libc's own requests take no simulated time, so one of them finishes first. */
        g_autofree const struct aiocb **others = g_new0(const struct aiocb *, MAX(count, 1));
        for (int i = 0; i < count; i++)
            others[i] = blocks[i] && called_by_program() && is_ours(blocks[i]) ? NULL : blocks[i];
        return REAL(aio_suspend)(others, count, timeout);
    }
    for (sim_time deadline = vigil_deadline(timeout);; requests_await_any(deadline, CALLER)) {
        for (int i = 0; i < count; i++)
            if (blocks[i] && is_finished(blocks[i], false, CALLER))
                return 0;
        if (engine_now() >= deadline) {
            errno = EAGAIN;
            return -1;
        }
    }
}
ALSO_NAMED(aio_suspend, aio_suspend64);

static bool is_work(const struct aiocb *block)
{
    return block && (block->aio_lio_opcode == LIO_READ || block->aio_lio_opcode == LIO_WRITE);
}

/* libc's own requests take no simulated time. */
static void notify_of_list(const struct sigevent *event, struct aiocb *const blocks[], int count)
{
    g_autofree struct pending_request *requests =
        g_new0(struct pending_request, (size_t)MAX(count, 0));
    for (int i = 0; i < count; i++)
        if (is_work(blocks[i]) && is_ours(blocks[i]))
            requests[i] = load(blocks[i]);
        else if (is_work(blocks[i]))
            await(blocks[i], NULL);
    notify_after(event, requests, count);
}

INTERPOSE int lio_listio(int mode, struct aiocb *const blocks[restrict], int count,
                         struct sigevent *restrict event)
{
    if (!called_by_program() || (mode != LIO_WAIT && mode != LIO_NOWAIT))
        return REAL(lio_listio)(mode, blocks, count, event);
    bool failed = false;
    for (int i = 0; i < count; i++)
        if (is_work(blocks[i]))
            failed |=
                (blocks[i]->aio_lio_opcode == LIO_READ ? aio_read : aio_write)(blocks[i]) != 0;
    for (int i = 0; i < count && mode == LIO_WAIT; i++)
        if (is_work(blocks[i])) {
            await(blocks[i], CALLER);
            failed |= REAL(aio_error)(blocks[i]) != 0;
        }
    if (mode == LIO_NOWAIT && notify_is_wanted(event))
        notify_of_list(event, blocks, count);
    if (failed)
        errno = EIO;
    return failed ? -1 : 0;
}
ALSO_NAMED(lio_listio, lio_listio64);
