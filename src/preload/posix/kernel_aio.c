/* The kernel's asynchronous I/O, as libaio offers it. The kernel moves the data. Its events are
 * held back until the model has finished their requests, which all go side by side. */
#include "base/home.h"
#include "preload/posix/posix.h"
#include "preload/posix/requests.h"
#include "preload/waits/vigil.h"
#include "rank/files.h"

#include <errno.h>
#include <linux/aio_abi.h>
#include <sys/syscall.h>
#include <unistd.h>

struct held_event {
    struct io_event event;
    struct pending_request request;
};

static PER_PROCESS GHashTable *contexts; /* each to a GQueue of struct held_event */

static GQueue *events_of(aio_context_t context)
{
    IN_SIMULATOR;
    if (!contexts)
        contexts = g_hash_table_new(NULL, NULL);
    GQueue *events = g_hash_table_lookup(contexts, GSIZE_TO_POINTER(context));
    if (!events)
        g_hash_table_insert(contexts, GSIZE_TO_POINTER(context), events = g_queue_new());
    return events;
}

/* libaio's functions return a negated errno. */
static int as_libaio(long result)
{
    return result < 0 ? -errno : (int)result;
}

static struct pending_request begin_request(const struct iocb *block, int64_t result,
                                            const void *caller)
{
    static const enum posix_op ops[] = {
        [IOCB_CMD_PREAD] = POSIX_START_READ,   [IOCB_CMD_PREADV] = POSIX_START_READ,
        [IOCB_CMD_PWRITE] = POSIX_START_WRITE, [IOCB_CMD_PWRITEV] = POSIX_START_WRITE,
        [IOCB_CMD_FSYNC] = POSIX_START_SYNC,   [IOCB_CMD_FDSYNC] = POSIX_START_SYNC};
    const struct descriptor *descriptor = descriptor_find((int)block->aio_fildes);
    if (descriptor && result < 0) {
        IN_SIMULATOR;
        files_check_host((int)-result, descriptor->opening->paths.modelled);
    }
    if (result < 0 || block->aio_lio_opcode >= G_N_ELEMENTS(ops) || !ops[block->aio_lio_opcode])
        return (struct pending_request){0};
    return request_begin((int)block->aio_fildes,
                         (struct posix_call){ops[block->aio_lio_opcode],
                                             .offset = block->aio_offset, .bytes = result},
                         caller);
}

static bool run_on_host(aio_context_t context, struct iocb *block, struct io_event *event)
{
    IN_SIMULATOR;
    return syscall(SYS_io_submit, context, 1L, &block) == 1 &&
           TEMP_FAILURE_RETRY(syscall(SYS_io_getevents, context, 1L, 1L, event, NULL)) == 1;
}

static int submit_one(aio_context_t context, struct iocb *block, const void *caller)
{
    struct iocb on_host = *block;
    on_host.aio_fildes = (uint32_t)descriptor_on_host((int)block->aio_fildes);
    if (block->aio_lio_opcode == IOCB_CMD_PREAD || block->aio_lio_opcode == IOCB_CMD_PWRITE)
        posix_touch((void *)block->aio_buf, block->aio_nbytes,
                    block->aio_lio_opcode == IOCB_CMD_PREAD);
    struct held_event held;
    if (!run_on_host(context, &on_host, &held.event))
        return -errno;
    held.event.obj = (uintptr_t)block;
    held.request = begin_request(block, held.event.res, caller);
    g_queue_push_tail(events_of(context), g_memdup2(&held, sizeof held));
    return 0;
}

INTERPOSE int io_submit(aio_context_t context, long count, struct iocb **blocks)
{
    if (!called_by_program())
        return as_libaio(syscall(SYS_io_submit, context, count, blocks));
    for (int i = 0, error; i < count; i++)
        if ((error = submit_one(context, blocks[i], CALLER)))
            return i > 0 ? i : error;
    return (int)count;
}

static int take_finished(GQueue *held, struct io_event *events, long room, bool polling,
                         const void *caller)
{
    int count = 0;
    for (GList *link = held->head, *next; link && count < room; link = next, polling = false) {
        struct held_event *one = link->data;
        next = link->next;
        if (request_is_finished(&one->request, polling, caller)) {
            events[count++] = one->event;
            g_queue_delete_link(held, link);
            g_free(one);
        }
    }
    return count;
}

INTERPOSE int io_getevents(aio_context_t context, long least, long most, struct io_event *events,
                           struct timespec *timeout)
{
    GQueue *held = called_by_rank() ? events_of(context) : NULL;
    if (!held || held->length == 0)
        return as_libaio(syscall(SYS_io_getevents, context, least, most, events, timeout));
    sim_time deadline = vigil_deadline(timeout);
    int count = take_finished(held, events, most, least == 0 || deadline == engine_now(), CALLER);
    while (count < MIN(least, most) && held->length > 0 && engine_now() < deadline) {
        requests_await_any(deadline, CALLER);
        count += take_finished(held, events + count, most - count, false, CALLER);
    }
    return count;
}

/* What a ring does cannot be seen, and so not timed. Programs know this answer from old kernels. */
INTERPOSE int io_uring_queue_init(unsigned entries, void *ring, unsigned flags)
{
    return called_by_rank() ? -ENOSYS : REAL(io_uring_queue_init)(entries, ring, flags);
}

INTERPOSE int io_uring_queue_init_params(unsigned entries, void *ring, void *parameters)
{
    return called_by_rank() ? -ENOSYS : REAL(io_uring_queue_init_params)(entries, ring, parameters);
}
