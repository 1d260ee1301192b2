/* File events, of MPI-IO and of serial libraries, which become POSIX calls. */
#include "replay/import/otf2/translate.h"

#include <mpi.h>

struct handle {
    uint32_t id, comm;
    const struct otf2_definition *file;
    bool mpi;
};

static int64_t *state_of(struct translation *t, enum translation_key key,
                         const struct handle *handle)
{
    return translation_entry(&t->state, key, handle->id, 0);
}

static int64_t *fact_of(struct translation *t, enum translation_key key,
                        const struct handle *handle)
{
    return translation_entry(&t->facts, key, handle->file->id, 0);
}

/* A file that is read is taken to hold what is read from it, whoever may have written it. */
static void open_file(struct translation *t, const struct handle *handle,
                      const struct otf2_event *event)
{
    int64_t size = *fact_of(t, KEY_FILE_SIZE, handle), number = (int64_t)handle->id + 1;
    bool opening = event->kind == OTF2_FILE_OPEN;
    uint32_t creation = opening ? event->detail : 0, status = opening ? event->flags : 0;
    bool created = creation & OTF2_IO_CREATION_FLAG_CREATE && size == 0;
    *state_of(t, KEY_FILE_OPEN, handle) = true;
    if (!handle->mpi) {
        IMPORT(t->import, TRACE_POSIX + POSIX_OPEN, NUMBER(file, number),
               TEXT(path, handle->file->name), NUMBER(bytes, size),
               NUMBER(flags, (created ? POSIX_CREATED : 0) |
                                 (status & OTF2_IO_STATUS_FLAG_AVOID_CACHING ? POSIX_DIRECT : 0) |
                                 (status & OTF2_IO_STATUS_FLAG_SYNC ? POSIX_SYNCHRONOUS : 0)));
        return;
    }
    int64_t comm = handle->comm == OTF2_UNDEFINED_COMM
                       ? trace_predefined(MPI_COMM_SELF)
                       : translation_comm(t, handle->comm, &(int64_t){0});
    g_autofree char *found = g_strdup_printf("size %" G_GINT64_FORMAT, size);
    IMPORT(t->import, CALL_File_open, NUMBER(comm, comm), TEXT(filename, handle->file->name),
           NUMBER(amode, MPI_MODE_CREATE | MPI_MODE_RDWR), NUMBER(fh, number),
           TEXT(host, created ? "absent" : found));
}

/* Views are not recorded, so ranks that share a file and give no offset take a part each. */
static int64_t offset_of(struct translation *t, const struct handle *handle,
                         const struct otf2_event *event, int64_t bytes)
{
    bool read = event->detail == OTF2_IO_OPERATION_MODE_READ;
    int64_t *position =
        state_of(t, handle->mpi && read ? KEY_FILE_READ_POSITION : KEY_FILE_POSITION, handle);
    int64_t offset = event->offset >= 0 ? event->offset : *position;
    *position = MIN(offset + bytes, INT64_MAX / 4);
    int64_t end = *position, ranks = 1;
    if (event->offset < 0 && handle->mpi && handle->comm != OTF2_UNDEFINED_COMM)
        translation_comm(t, handle->comm, &ranks);
    if (ranks > 1) {
        import_assume(t->import, "MPI-IO without offsets: each rank has its own part of the file");
        int64_t *share = fact_of(t, KEY_FILE_SHARE, handle), all = t->archive.locations->len;
        *share = MIN(MAX(*share, end), INT64_MAX / 4 / all);
        offset += t->rank * *share;
        end = all * *share;
    }
    int64_t *size = fact_of(t, KEY_FILE_SIZE, handle);
    if (read && t->surveying)
        *size = MAX(*size, end);
    return offset;
}

static void add_access(struct translation *t, const struct handle *handle,
                       const struct otf2_event *event)
{
    static const int calls[2][2][2] = {
        {{CALL_File_read_at, CALL_File_iread_at}, {CALL_File_read_at_all, CALL_File_iread_at_all}},
        {{CALL_File_write_at, CALL_File_iwrite_at},
         {CALL_File_write_at_all, CALL_File_iwrite_at_all}}};
    bool write = event->detail == OTF2_IO_OPERATION_MODE_WRITE;
    bool collective = event->flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE;
    bool nonblocking = event->flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING;
    int64_t number = (int64_t)handle->id + 1;
    int64_t bytes = event->bytes <= OTF2_LARGEST_SIZE ? (int64_t)event->bytes : 0;
    t->open_access = nonblocking ? 0 : (uint64_t)number;
    int op = handle->mpi ? calls[write][collective][nonblocking]
                         : TRACE_POSIX + (write ? POSIX_WRITE : POSIX_READ);
    bool flushing = event->detail == OTF2_IO_OPERATION_MODE_FLUSH;
    if (flushing)
        op = handle->mpi ? CALL_File_sync : TRACE_POSIX + POSIX_SYNC;
    int64_t request = nonblocking && handle->mpi && !flushing
                          ? translation_request(t, KEY_FILE_REQUEST, event->number)
                          : 0;
    const struct import_field fields[] = {
        NUMBER(fh, number),   NUMBER(file, number),
        NUMBER(count, bytes), NUMBER(offset, flushing ? 0 : offset_of(t, handle, event, bytes)),
        NUMBER(bytes, bytes), NUMBER(request, request)};
    import_add_some(t->import, op, fields, G_N_ELEMENTS(fields));
}

/* False for what is not replayed: a terminal, a library above MPI-IO or POSIX, or what a replayed
 * call does inside itself. */
static bool describe_handle(struct translation *t, uint32_t id, struct handle *handle)
{
    const struct otf2_definition *found = translation_find(t, OTF2_HANDLES, id);
    const struct otf2_definition *paradigm =
        found ? translation_find(t, OTF2_PARADIGMS, found->paradigm) : NULL;
    if (!paradigm)
        return false;
    *handle = (struct handle){id, found->comm, otf2_find(&t->archive, OTF2_FILES, found->file),
                              g_str_equal(paradigm->name, "MPI-IO")};
    bool serial = g_str_equal(paradigm->name, "POSIX") || g_str_equal(paradigm->name, "ISOC");
    bool nested = (t->open_access && t->open_access != (uint64_t)id + 1) ||
                  (serial && g_str_has_prefix(t->region, "MPI_"));
    return handle->file && (handle->mpi || serial) && !nested;
}

void translate_io(struct translation *t, const struct otf2_event *event)
{
    struct handle handle;
    if (!describe_handle(t, event->object, &handle))
        return;
    bool open = *state_of(t, KEY_FILE_OPEN, &handle);
    translation_settle(t);
    if (!open && event->kind != OTF2_FILE_CLOSE && event->kind != OTF2_FILE_COMPLETE)
        open_file(t, &handle, event);
    if (event->kind == OTF2_FILE_ACCESS) {
        add_access(t, &handle, event);
    } else if (event->kind == OTF2_FILE_COMPLETE) {
        t->open_access = 0;
        translation_wait(t, KEY_FILE_REQUEST, event->number);
    } else if (event->kind == OTF2_FILE_SEEK && !handle.mpi && event->bytes <= INT64_MAX / 4) {
        *state_of(t, KEY_FILE_POSITION, &handle) = (int64_t)event->bytes;
    } else if (event->kind == OTF2_FILE_CLOSE && open) {
        const struct import_field fields[] = {NUMBER(fh, (int64_t)handle.id + 1),
                                              NUMBER(file, (int64_t)handle.id + 1)};
        import_add_some(t->import, handle.mpi ? CALL_File_close : TRACE_POSIX + POSIX_CLOSE, fields,
                        G_N_ELEMENTS(fields));
        *state_of(t, KEY_FILE_OPEN, &handle) = false;
    }
}
