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

static void note_open(struct translation *t, const struct handle *handle, bool open)
{
    int change = !handle->mpi ? 0 : open ? 1 : -1;
    *state_of(t, KEY_FILE_OPEN, handle) = open;
    t->open_files += change;
    t->open_numbers += change * ((int64_t)handle->id + 1);
}

/* The end of what this rank has written to the file. */
static int64_t *end_of(struct translation *t, const struct handle *handle)
{
    return translation_entry(&t->state, KEY_FILE_END, handle->file->id, 0);
}

static int64_t first_position(struct translation *t, const struct handle *handle,
                              const struct otf2_event *event)
{
    if (event->kind == OTF2_FILE_DUPLICATE)
        return *translation_entry(&t->state, KEY_FILE_POSITION, event->peer, 0);
    bool appends = event->kind == OTF2_FILE_OPEN && event->flags & OTF2_IO_STATUS_FLAG_APPEND;
    return appends ? *end_of(t, handle) : 0;
}

/* A file that is read is taken to hold what is read from it, whoever may have written it. */
static void open_file(struct translation *t, const struct handle *handle,
                      const struct otf2_event *event)
{
    int64_t size = *fact_of(t, KEY_FILE_SIZE, handle), number = (int64_t)handle->id + 1;
    bool opening = event->kind == OTF2_FILE_OPEN;
    uint32_t creation = opening ? event->detail : 0, status = opening ? event->flags : 0;
    bool created = creation & OTF2_IO_CREATION_FLAG_CREATE && size == 0;
    bool truncated = creation & OTF2_IO_CREATION_FLAG_TRUNCATE && size == 0;
    note_open(t, handle, true);
    if (!handle->mpi) {
        int64_t position = first_position(t, handle, event);
        *state_of(t, KEY_FILE_POSITION, handle) = position;
        IMPORT(
            t->import, TRACE_POSIX + POSIX_OPEN, NUMBER(file, number),
            TEXT(path, handle->file->name), NUMBER(bytes, size),
            NUMBER(flags, (created ? POSIX_CREATED : 0) | (truncated ? POSIX_TRUNCATED : 0) |
                              (status & OTF2_IO_STATUS_FLAG_AVOID_CACHING ? POSIX_DIRECT : 0) |
                              (status & (OTF2_IO_STATUS_FLAG_SYNC | OTF2_IO_STATUS_FLAG_DATA_SYNC)
                                   ? POSIX_SYNCHRONOUS
                                   : 0)));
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
    int64_t *written = end_of(t, handle);
    *written = read ? *written : MAX(*written, end);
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

/* A serial read at the end of a file gets less than it asks for, and some calls ask for no size. */
static int64_t size_of(struct translation *t, const struct handle *handle,
                       const struct otf2_event *event)
{
    uint64_t done = event->outcome ? event->outcome->bytes : OTF2_UNDEFINED_UINT64;
    if (done <= OTF2_LARGEST_SIZE && (!handle->mpi || event->bytes > OTF2_LARGEST_SIZE))
        return (int64_t)done;
    if (event->bytes <= OTF2_LARGEST_SIZE)
        return (int64_t)event->bytes;
    if (event->detail != OTF2_IO_OPERATION_MODE_FLUSH)
        import_omit(t->import,
                    "reads and writes whose size was not recorded are taken to be empty");
    return 0;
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
    int64_t bytes = size_of(t, handle, event);
    if (nonblocking && !handle->mpi)
        import_assume(t->import, "nonblocking POSIX I/O is replayed as blocking");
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

static bool is_serial(const struct otf2_definition *paradigm)
{
    return g_str_equal(paradigm->name, "POSIX") || g_str_equal(paradigm->name, "ISOC");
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
    bool serial = is_serial(paradigm);
    bool nested = (t->open_access && t->open_access != (uint64_t)id + 1) ||
                  (serial && g_str_has_prefix(t->region, "MPI_"));
    if (!handle->mpi && !serial)
        import_omit(t->import,
                    "of the I/O through %s, only the MPI-IO and POSIX calls that were "
                    "recorded inside it are replayed",
                    paradigm->name);
    else if (!handle->file && !nested)
        import_assume(t->import,
                      "I/O to what is no regular file, such as a terminal, takes no time");
    return handle->file && (handle->mpi || serial) && !nested;
}

static void delete_file(struct translation *t, const struct otf2_event *event)
{
    const struct otf2_definition *file = otf2_find(&t->archive, OTF2_FILES, event->object);
    const struct otf2_definition *paradigm = translation_find(t, OTF2_PARADIGMS, event->detail);
    if (!file || !paradigm || (is_serial(paradigm) && g_str_has_prefix(t->region, "MPI_")))
        return;
    translation_settle(t);
    IMPORT(t->import, TRACE_POSIX + POSIX_UNLINK, TEXT(path, file->name));
}

/* All ranks must replay it or none, so the survey looks for one that has several files open. */
bool translate_file_sync(struct translation *t)
{
    t->syncs_are_unclear |= t->open_files != 1;
    if (t->syncs_are_unclear)
        return false;
    translation_settle(t);
    IMPORT(t->import, CALL_File_sync, NUMBER(fh, t->open_numbers));
    return true;
}

void translate_io(struct translation *t, const struct otf2_event *event)
{
    struct handle handle;
    if (event->kind == OTF2_FILE_DELETE)
        delete_file(t, event);
    if (event->kind == OTF2_FILE_DELETE || !describe_handle(t, event->object, &handle))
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
        note_open(t, &handle, false);
    }
}
