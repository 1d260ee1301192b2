#include "replay/export/otf2/events.h"
#include "trace/codec/map.h"
#include "trace/codec/schema.h"

#include <string.h>

struct open_file {
    OTF2_IoHandleRef handle;
    uint64_t operation, bytes; /* of the latest one */
};

static struct map files; /* struct open_file, by rank and number */
static uint64_t operations;

/* POSIX numbers are small, and MPI's handles are not. */
static struct open_file *file_of(int rank, int number)
{
    int64_t *entry = map_insert(&files, (uint64_t)(rank + 1) << 32 | (uint32_t)number);
    if (!*entry)
        *entry = (intptr_t)g_new0(struct open_file, 1);
    return (struct open_file *)*entry;
}

/* The ranks that open a file together share one handle: it is that of their nth open on that
 * communicator. */
static OTF2_IoHandleRef shared_handle(int rank, const char *path, const struct comm *comm)
{
    static struct map opens, handles;
    uint64_t key = (uint64_t)(comm->shared->id + 1) << 32;
    int64_t nth = ++*map_insert(&opens, key | (uint32_t)rank);
    int64_t *handle = map_insert(&handles, key | (uint32_t)nth);
    if (!*handle)
        *handle = archive_handle(path, comm) + 1;
    return (OTF2_IoHandleRef)*handle - 1;
}

static bool is_operation(const struct call *call)
{
    return call->id == CALL_File_sync || call_has(call->id, CALL_KIND_COUNT);
}

static bool goes_on(const struct call *call)
{
    return call_has(call->id, CALL_KIND_REQUEST) || call_is(call->id, CALL_BEGINS);
}

static OTF2_IoOperationMode mode_of(const struct call *call)
{
    int buffer = call_find(call->id, CALL_KIND_BUFFER);
    if (buffer < 0)
        return OTF2_IO_OPERATION_MODE_FLUSH;
    bool reads = call_rows[call->id].parameters[buffer].direction == CALL_OUT;
    return reads ? OTF2_IO_OPERATION_MODE_READ : OTF2_IO_OPERATION_MODE_WRITE;
}

void events_io_begin(int rank, const struct call *call)
{
    if (call->id == CALL_File_close) {
        int number = handle_of_file(*(MPI_File *)call_argument(call, CALL_KIND_FILE));
        OTF2_EvtWriter_IoDestroyHandle(OTF2_NOW(rank), file_of(rank, number)->handle);
    }
    if (!is_operation(call))
        return;
    struct open_file *file = file_of(rank, (int)call_argument(call, CALL_KIND_FILE));
    file->operation = ++operations;
    file->bytes = (uint64_t)inspect_bytes(call, true, 0);
    unsigned flags = (call_is(call->id, CALL_COLLECTIVE) ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0U) |
                     (goes_on(call) ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0U);
    OTF2_EvtWriter_IoOperationBegin(OTF2_NOW(rank), file->handle, mode_of(call), flags, file->bytes,
                                    file->operation);
}

static void put_open(int rank, const struct call *call)
{
    intptr_t mode = call_argument(call, CALL_KIND_AMODE);
    struct open_file *file =
        file_of(rank, handle_of_file(*(MPI_File *)call_argument(call, CALL_KIND_FILE)));
    file->handle =
        shared_handle(rank, (const char *)call_argument(call, CALL_KIND_TEXT), inspect_comm(call));
    OTF2_EvtWriter_IoCreateHandle(OTF2_NOW(rank), file->handle,
                                  mode & MPI_MODE_RDONLY   ? OTF2_IO_ACCESS_MODE_READ_ONLY
                                  : mode & MPI_MODE_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                                                           : OTF2_IO_ACCESS_MODE_READ_WRITE,
                                  mode & MPI_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0,
                                  mode & MPI_MODE_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0);
}

void events_io_end(int rank, const struct call *call)
{
    if (call->id == CALL_File_open)
        put_open(rank, call);
    if (call->id == CALL_File_delete)
        OTF2_EvtWriter_IoDeleteFile(
            OTF2_NOW(rank), ARCHIVE_MPI_IO,
            archive_file((const char *)call_argument(call, CALL_KIND_TEXT)));
    if (!is_operation(call) && !call_is(call->id, CALL_ENDS))
        return;
    const struct open_file *file = file_of(rank, (int)call_argument(call, CALL_KIND_FILE));
    if (goes_on(call))
        OTF2_EvtWriter_IoOperationIssued(OTF2_NOW(rank), file->handle, file->operation);
    else
        OTF2_EvtWriter_IoOperationComplete(OTF2_NOW(rank), file->handle, file->bytes,
                                           file->operation);
    uint64_t details[] = {file->handle, file->bytes, file->operation};
    if (call_has(call->id, CALL_KIND_REQUEST))
        memcpy(tracker_follow(rank, call)->details, details, sizeof details);
}

void events_io_complete(int rank, const struct tracked *operation)
{
    const uint64_t *details = operation->details;
    OTF2_EvtWriter_IoOperationComplete(OTF2_NOW(rank), (OTF2_IoHandleRef)details[0], details[1],
                                       details[2]);
}

/* An asynchronous request is written as a whole operation, where it starts. */
static enum posix_op blocking_form(enum posix_op op)
{
    return op == POSIX_START_READ    ? POSIX_READ
           : op == POSIX_START_WRITE ? POSIX_WRITE
           : op == POSIX_START_SYNC  ? POSIX_SYNC
                                     : op;
}

static void put_posix_operation(const struct posix_event *event, OTF2_IoHandleRef handle)
{
    static OTF2_AttributeList *attributes;
    const struct posix_call *call = event->call;
    if (!attributes)
        attributes = OTF2_AttributeList_New();
    enum posix_op op = blocking_form(call->op);
    if (op != POSIX_SYNC)
        OTF2_AttributeList_AddUint64(attributes, ARCHIVE_OFFSET, (uint64_t)call->offset);
    OTF2_EvtWriter_IoOperationBegin(
        archive_events(event->rank), attributes, (OTF2_TimeStamp)event->start, handle,
        op == POSIX_READ    ? OTF2_IO_OPERATION_MODE_READ
        : op == POSIX_WRITE ? OTF2_IO_OPERATION_MODE_WRITE
                            : OTF2_IO_OPERATION_MODE_FLUSH,
        OTF2_IO_OPERATION_FLAG_NONE, (uint64_t)call->bytes, ++operations);
    OTF2_EvtWriter_IoOperationComplete(OTF2_NOW(event->rank), handle, (uint64_t)call->bytes,
                                       operations);
}

void events_posix(const struct posix_event *event, void *context)
{
    (void)context;
    const struct posix_call *call = event->call;
    int rank = event->rank;
    struct open_file *file = file_of(rank, call->file);
    OTF2_RegionRef region = archive_region(TRACE_POSIX + (int)call->op);
    OTF2_EvtWriter_Enter(archive_events(rank), NULL, (OTF2_TimeStamp)event->start, region);
    if (call->op == POSIX_OPEN)
        OTF2_EvtWriter_IoCreateHandle(
            OTF2_NOW(rank), file->handle = archive_handle(call->path, NULL),
            OTF2_IO_ACCESS_MODE_READ_WRITE,
            (call->flags & POSIX_CREATED ? OTF2_IO_CREATION_FLAG_CREATE : 0U) |
                (call->flags & POSIX_TRUNCATED ? OTF2_IO_CREATION_FLAG_TRUNCATE : 0U),
            (call->flags & POSIX_DIRECT ? OTF2_IO_STATUS_FLAG_AVOID_CACHING : 0U) |
                (call->flags & POSIX_SYNCHRONOUS ? OTF2_IO_STATUS_FLAG_SYNC : 0U));
    else if (call->op == POSIX_CLOSE)
        OTF2_EvtWriter_IoDestroyHandle(OTF2_NOW(rank), file->handle);
    else if (call->op == POSIX_UNLINK)
        OTF2_EvtWriter_IoDeleteFile(OTF2_NOW(rank), ARCHIVE_POSIX, archive_file(call->path));
    else if (blocking_form(call->op) >= POSIX_READ && blocking_form(call->op) <= POSIX_SYNC)
        put_posix_operation(event, file->handle);
    OTF2_EvtWriter_Leave(OTF2_NOW(rank), region);
}
