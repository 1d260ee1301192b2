#include "replay/import/otf2/archive.h"

#include "trace/codec/record.h"

/* The library sets the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

const struct otf2_definition *otf2_find(const struct otf2_archive *archive, enum otf2_table table,
                                        uint32_t id)
{
    return g_hash_table_lookup(archive->tables[table], GUINT_TO_POINTER(id));
}

static const char *text_of(const struct otf2_archive *archive, OTF2_StringRef id)
{
    const struct otf2_definition *string = otf2_find(archive, OTF2_STRINGS, id);
    return string ? string->name : "";
}

static OTF2_CallbackCode define(struct otf2_archive *archive, enum otf2_table table,
                                const char *name, struct otf2_definition definition)
{
    definition.name = g_strdup(name);
    g_hash_table_insert(archive->tables[table], GUINT_TO_POINTER(definition.id),
                        g_memdup2(&definition, sizeof definition));
    return OTF2_CALLBACK_SUCCESS;
}

#define DEFINE(table, name, ...) \
    return define(archive, table, name, (struct otf2_definition){.id = id, __VA_ARGS__})

static OTF2_CallbackCode on_clock(void *archive, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t date)
{
    ((struct otf2_archive *)archive)->ticks_per_second = (double)resolution;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *archive, OTF2_StringRef id, const char *text)
{
    DEFINE(OTF2_STRINGS, text, );
}

static OTF2_CallbackCode on_attribute(void *archive, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    if (g_str_equal(text_of(archive, name), OTF2_OFFSET_ATTRIBUTE) && type == OTF2_TYPE_UINT64)
        ((struct otf2_archive *)archive)->offset_attribute = id;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *archive, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD)
        g_array_append_val(((struct otf2_archive *)archive)->all_locations, id);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *archive, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    const char *text = text_of(archive, name);
    DEFINE(OTF2_REGIONS, text,
           .library = (paradigm == OTF2_PARADIGM_MPI && role != OTF2_REGION_ROLE_ARTIFICIAL) ||
                      g_str_has_prefix(text, "MPI_") || role == OTF2_REGION_ROLE_FILE_IO ||
                      role == OTF2_REGION_ROLE_FILE_IO_METADATA);
}

static OTF2_CallbackCode on_group(void *archive, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    GArray *locations = ((struct otf2_archive *)archive)->locations;
    if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !locations->len)
        g_array_append_vals(locations, members, count);
    bool self = type == OTF2_GROUP_TYPE_COMM_SELF;
    if (!self && (paradigm != OTF2_PARADIGM_MPI || type != OTF2_GROUP_TYPE_COMM_GROUP))
        return OTF2_CALLBACK_SUCCESS;
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    DEFINE(OTF2_GROUPS, "", .self = self, .global_ranks = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
           .members = g_array_append_vals(ranks, members, count));
}

static OTF2_CallbackCode on_comm(void *archive, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    DEFINE(OTF2_COMMS, text_of(archive, name), .group = group);
}

static OTF2_CallbackCode on_inter(void *archive, OTF2_CommRef id, OTF2_StringRef name,
                                  OTF2_GroupRef one, OTF2_GroupRef other, OTF2_CommRef common,
                                  OTF2_CommFlag flags)
{
    DEFINE(OTF2_COMMS, text_of(archive, name), .inter = true);
}

static OTF2_CallbackCode on_window(void *archive, OTF2_RmaWinRef id, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    DEFINE(OTF2_WINDOWS, text_of(archive, name), .comm = comm);
}

static OTF2_CallbackCode on_file(void *archive, OTF2_IoFileRef id, OTF2_StringRef name,
                                 OTF2_SystemTreeNodeRef scope)
{
    DEFINE(OTF2_FILES, text_of(archive, name), );
}

static OTF2_CallbackCode on_handle(void *archive, OTF2_IoHandleRef id, OTF2_StringRef name,
                                   OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
                                   OTF2_IoHandleFlag flags, OTF2_CommRef comm,
                                   OTF2_IoHandleRef parent)
{
    DEFINE(OTF2_HANDLES, text_of(archive, name), .file = file, .paradigm = paradigm, .comm = comm);
}

static OTF2_CallbackCode on_paradigm(void *archive, OTF2_IoParadigmRef id,
                                     OTF2_StringRef identification, OTF2_StringRef name,
                                     OTF2_IoParadigmClass class, OTF2_IoParadigmFlag flags,
                                     uint8_t count, const OTF2_IoParadigmProperty *properties,
                                     const OTF2_Type *types, const OTF2_AttributeValue *values)
{
    DEFINE(OTF2_PARADIGMS, text_of(archive, identification), );
}

static void read_global(struct otf2_archive *archive)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive->reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoRegularFileCallback(callbacks, on_file);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_handle);
    OTF2_GlobalDefReaderCallbacks_SetIoParadigmCallback(callbacks, on_paradigm);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive->reader, reader, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    OTF2_Reader_ReadAllGlobalDefinitions(archive->reader, reader, &(uint64_t){0});
}

/* They map a location's own numbers to the global ones. A location may have none. */
static void read_local(struct otf2_archive *archive)
{
    const uint64_t *locations = (const uint64_t *)archive->locations->data;
    for (unsigned i = 0; i < archive->locations->len; i++)
        OTF2_Reader_SelectLocation(archive->reader, locations[i]);
    OTF2_Reader_OpenDefFiles(archive->reader);
    for (unsigned i = 0; i < archive->locations->len && !otf2_failure(); i++) {
        OTF2_DefReader *reader = OTF2_Reader_GetDefReader(archive->reader, locations[i]);
        otf2_catch_errors();
        if (!reader)
            continue;
        OTF2_Reader_ReadAllLocalDefinitions(archive->reader, reader, &(uint64_t){0});
        OTF2_Reader_CloseDefReader(archive->reader, reader);
    }
    OTF2_Reader_CloseDefFiles(archive->reader);
    OTF2_Reader_OpenEvtFiles(archive->reader);
}

static void free_definition(void *item)
{
    struct otf2_definition *definition = item;
    g_free(definition->name);
    g_clear_pointer(&definition->members, g_array_unref);
    g_free(definition);
}

bool otf2_open(struct otf2_archive *archive, const char *path, GError **error)
{
    otf2_catch_errors();
    *archive =
        (struct otf2_archive){.path = path,
                              .reader = OTF2_Reader_Open(path),
                              .locations = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                              .all_locations = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                              .offset_attribute = OTF2_UNDEFINED_ATTRIBUTE,
                              .events = g_array_new(FALSE, FALSE, sizeof(struct otf2_event))};
    for (int i = 0; i < OTF2_TABLE_COUNT; i++)
        archive->tables[i] = g_hash_table_new_full(NULL, NULL, NULL, free_definition);
    if (archive->reader &&
        OTF2_Reader_SetSerialCollectiveCallbacks(archive->reader) == OTF2_SUCCESS)
        read_global(archive);
    /* Without MPI, as in a trace of I/O alone, each thread is a rank. */
    if (archive->locations->len == 0)
        g_array_append_vals(archive->locations, archive->all_locations->data,
                            archive->all_locations->len);
    if (archive->reader && !otf2_failure())
        read_local(archive);
    if (otf2_failure() || !archive->reader)
        return error_set(error, "%s: cannot read its definitions: %s", path,
                         otf2_failure() ? otf2_failure() : "it is no OTF2 archive");
    if (archive->locations->len > TRACE_MOST_RANKS || archive->ticks_per_second <= 0)
        return error_set(error, "%s has no clock, or more than %d ranks", path, TRACE_MOST_RANKS);
    return true;
}

void otf2_close(struct otf2_archive *archive)
{
    if (archive->reader)
        OTF2_Reader_Close(archive->reader);
    for (int i = 0; i < OTF2_TABLE_COUNT; i++)
        g_hash_table_unref(archive->tables[i]);
    g_array_unref(archive->locations);
    g_array_unref(archive->all_locations);
    g_array_unref(archive->events);
}
