#include "replay/export/otf2/archive.h"

#include "replay/export/otf2/chunks.h"
#include "replay/formats/files.h"
#include "trace/codec/map.h"
#include "trace/codec/schema.h"

#include <errno.h>
#include <string.h>

static struct {
    const char *path;
    int ranks;
    OTF2_Archive *otf2;
    OTF2_GlobalDefWriter *definitions;
    OTF2_EvtWriter **events;
    GHashTable *strings, *files, *groups; /* by text, and by members; numbers plus 1 */
    struct map regions, comms, windows;   /* likewise, by our own numbers plus 1 */
    uint32_t handle_count;
} archive;

/* Gives the key's number, and whether it is new. The table takes `key`. */
static bool number_by_key(GHashTable *table, void *key, uint32_t *number)
{
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    *number = known ? known - 1 : g_hash_table_size(table);
    g_hash_table_insert(table, key, GUINT_TO_POINTER(*number + 1));
    return !known;
}

static bool number_by_id(struct map *map, int id, uint32_t *number)
{
    int64_t *entry = map_insert(map, (uint64_t)id + 1);
    bool fresh = !*entry;
    if (fresh)
        *entry = map->count;
    *number = (uint32_t)*entry - 1;
    return fresh;
}

static OTF2_StringRef string_of(const char *text)
{
    uint32_t number;
    if (number_by_key(archive.strings, g_strdup(text), &number))
        OTF2_GlobalDefWriter_WriteString(archive.definitions, number, text);
    return number;
}

static OTF2_RegionRole role_of(int op)
{
    static const OTF2_RegionRole roles[CALL_CLASS_COUNT] = {
        [CALL_CLASS_SETUP] = OTF2_REGION_ROLE_FUNCTION,
        [CALL_CLASS_P2P] = OTF2_REGION_ROLE_POINT2POINT,
        [CALL_CLASS_REQUEST] = OTF2_REGION_ROLE_POINT2POINT,
        [CALL_CLASS_COLL] = OTF2_REGION_ROLE_COLL_OTHER,
        [CALL_CLASS_RMA] = OTF2_REGION_ROLE_RMA,
        [CALL_CLASS_IO] = OTF2_REGION_ROLE_FILE_IO};
    return op < CALL_ID_COUNT ? roles[call_rows[op].class]
           : op < TRACE_POSIX ? OTF2_REGION_ROLE_FUNCTION
                              : OTF2_REGION_ROLE_FILE_IO;
}

OTF2_RegionRef archive_region(int op)
{
    uint32_t number;
    if (number_by_id(&archive.regions, op, &number)) {
        OTF2_StringRef name = string_of(trace_ops()[op].name), none = string_of("");
        OTF2_GlobalDefWriter_WriteRegion(archive.definitions, number, name, name, none, role_of(op),
                                         op < CALL_ID_COUNT ? OTF2_PARADIGM_MPI
                                                            : OTF2_PARADIGM_NONE,
                                         OTF2_REGION_FLAG_NONE, none, 0, 0);
    }
    return number;
}

/* Group 0 is that of the locations, which the others count in. */
static OTF2_GroupRef group_of_part(const struct group *group, int first, int size)
{
    uint64_t *members = g_new(uint64_t, (size_t)size);
    for (int i = 0; i < size; i++)
        members[i] = (uint64_t)group_at(group, first + i);
    uint32_t number;
    if (number_by_key(archive.groups, g_bytes_new_take(members, (size_t)size * sizeof *members),
                      &number))
        OTF2_GlobalDefWriter_WriteGroup(archive.definitions, number + 1, string_of(""),
                                        OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_NONE, (uint32_t)size, members);
    return number + 1;
}

OTF2_GroupRef archive_group(const struct group *group)
{
    return group_of_part(group, 0, group->size);
}

OTF2_CommRef archive_comm(const struct comm *comm)
{
    const struct comm_shared *shared = comm->shared;
    uint32_t number;
    if (!number_by_id(&archive.comms, shared->id, &number))
        return number;
    OTF2_StringRef name = string_of(comm->handle == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "");
    int first_side = shared->first_side_size;
    OTF2_GroupRef rest = group_of_part(shared->group, first_side, shared->group->size - first_side);
    if (first_side > 0)
        OTF2_GlobalDefWriter_WriteInterComm(archive.definitions, number, name,
                                            group_of_part(shared->group, 0, first_side), rest,
                                            OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(archive.definitions, number, name, rest, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
    return number;
}

OTF2_RmaWinRef archive_window(int id, const struct comm *comm)
{
    uint32_t number;
    if (number_by_id(&archive.windows, id, &number))
        OTF2_GlobalDefWriter_WriteRmaWin(archive.definitions, number, string_of("MPI window"),
                                         archive_comm(comm),
                                         OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    return number;
}

OTF2_IoFileRef archive_file(const char *path)
{
    uint32_t number;
    if (number_by_key(archive.files, g_strdup(path), &number))
        OTF2_GlobalDefWriter_WriteIoRegularFile(archive.definitions, number, string_of(path), 0);
    return number;
}

OTF2_IoHandleRef archive_handle(const char *path, const struct comm *comm)
{
    OTF2_GlobalDefWriter_WriteIoHandle(
        archive.definitions, archive.handle_count, string_of(path), archive_file(path),
        comm ? ARCHIVE_MPI_IO : ARCHIVE_POSIX, OTF2_IO_HANDLE_FLAG_NONE,
        comm ? archive_comm(comm) : OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
    return archive.handle_count++;
}

OTF2_EvtWriter *archive_events(int rank)
{
    return archive.events[rank];
}

static void define_machine(const struct run_description *run)
{
    OTF2_GlobalDefWriter *out = archive.definitions;
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, string_of(platform_name(run->platform)),
                                             string_of("machine"), OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    struct map nodes = {0};
    for (int rank = 0; rank < run->ranks; rank++) {
        int host = run->places[rank].host;
        uint32_t node;
        if (number_by_id(&nodes, host, &node))
            OTF2_GlobalDefWriter_WriteSystemTreeNode(
                out, node + 1, string_of(platform_host(run->platform, host)->name),
                string_of("node"), 0);
        g_autofree char *name = g_strdup_printf("MPI Rank %d", rank);
        OTF2_GlobalDefWriter_WriteLocationGroup(out, (uint32_t)rank, string_of(name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, node + 1,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    }
    map_clear(&nodes);
}

/* A location's count of events is not known yet, and readers take 0 for that. */
static void define_locations(void)
{
    g_autofree uint64_t *locations = g_new(uint64_t, (size_t)archive.ranks);
    for (uint32_t rank = 0; rank < (uint32_t)archive.ranks; rank++) {
        locations[rank] = rank;
        archive.events[rank] = OTF2_Archive_GetEvtWriter(archive.otf2, rank);
        OTF2_GlobalDefWriter_WriteLocation(archive.definitions, rank, string_of("Master thread"),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank);
    }
    OTF2_GlobalDefWriter_WriteGroup(archive.definitions, 0, string_of(""),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, (uint32_t)archive.ranks, locations);
}

static void define_io(void)
{
    OTF2_GlobalDefWriter *out = archive.definitions;
    OTF2_GlobalDefWriter_WriteIoParadigm(out, ARCHIVE_POSIX, string_of("POSIX"),
                                         string_of("POSIX I/O"), OTF2_IO_PARADIGM_CLASS_SERIAL,
                                         OTF2_IO_PARADIGM_FLAG_OS, 0, NULL, NULL, NULL);
    OTF2_GlobalDefWriter_WriteIoParadigm(out, ARCHIVE_MPI_IO, string_of("MPI-IO"),
                                         string_of("MPI I/O"), OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                         OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
    OTF2_GlobalDefWriter_WriteAttribute(out, ARCHIVE_OFFSET, string_of(OTF2_OFFSET_ATTRIBUTE),
                                        string_of("Bytes from the start of the file"),
                                        OTF2_TYPE_UINT64);
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

static bool check(GError **error)
{
    return !otf2_failure() || error_set(error, "cannot write %s: %s", archive.path, otf2_failure());
}

bool archive_open(const struct run_description *run, const char *path, GError **error)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    g_autofree char *stem = export_otf2_stem(path);
    g_autofree char *folder = g_path_get_dirname(stem), *name = g_path_get_basename(stem);
    if (g_file_test(stem, G_FILE_TEST_EXISTS))
        return error_set(error, "cannot write %s: %s exists; remove it or choose another name",
                         path, stem);
    otf2_catch_errors();
    archive.path = path;
    archive.ranks = run->ranks;
    archive.otf2 = OTF2_Archive_Open(
        folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
        MAX(OTF2_CHUNK_SIZE_MIN, MIN(10 * (uint64_t)run->ranks, OTF2_CHUNK_SIZE_MAX)),
        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive.otf2, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive.otf2, &chunks_of_small_pages, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive.otf2);
    if (!check(error))
        return false;
    OTF2_Archive_SetCreator(archive.otf2, "Farside " FARSIDE_VERSION);
    OTF2_Archive_OpenEvtFiles(archive.otf2);
    archive.definitions = OTF2_Archive_GetGlobalDefWriter(archive.otf2);
    archive.events = g_new(OTF2_EvtWriter *, (size_t)run->ranks);
    archive.strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    archive.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    archive.groups =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    define_machine(run);
    define_locations();
    define_io();
    return check(error);
}

bool archive_close(sim_time end, GError **error)
{
    for (int rank = 0; rank < archive.ranks; rank++)
        OTF2_Archive_CloseEvtWriter(archive.otf2, archive.events[rank]);
    OTF2_Archive_CloseEvtFiles(archive.otf2);
    /* Readers expect each location to have definitions of its own, even if there are none. */
    OTF2_Archive_OpenDefFiles(archive.otf2);
    for (int rank = 0; rank < archive.ranks; rank++)
        OTF2_Archive_CloseDefWriter(archive.otf2,
                                    OTF2_Archive_GetDefWriter(archive.otf2, (uint64_t)rank));
    OTF2_Archive_CloseDefFiles(archive.otf2);
    OTF2_GlobalDefWriter_WriteClockProperties(archive.definitions, TIME_SECOND, 0,
                                              (uint64_t)end + 1, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_Archive_Close(archive.otf2);
    return check(error);
}
