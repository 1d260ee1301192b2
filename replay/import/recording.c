/* Puts together the files that the recorder wrote, one for each rank. */
#include "replay/import/formats.h"
#include "replay/recorder/part.h"
#include "trace/wildcards.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <string.h>
#include <zstd.h>

struct merge {
    struct import *import;
    GHashTable *site_numbers; /* by the recorder's text */
    GHashTable *binaries;     /* Dwfl by path */
    ZSTD_DCtx *zstd;
    struct bytes entries;
    struct trace_record record;
    GPtrArray *paths; /* by rank */
    bool finalized, other_threads;
    char *first_host;
    int on_first_host;

    /* Of the rank being read. */
    struct trace_dictionary dictionary;
    GArray *sites;
    int64_t clock;
    int rank;
    struct wildcards *wildcards;
};

static Dwfl_Module *module_of(struct merge *merge, const char *path, Dwarf_Addr address)
{
    static const Dwfl_Callbacks local_files = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *binary = g_hash_table_lookup(merge->binaries, path);
    if (!binary) {
        binary = dwfl_begin(&local_files);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            dwfl_report_elf(binary, path, path, -1, 0, true);
        dwfl_report_end(binary, NULL, NULL);
        g_hash_table_insert(merge->binaries, g_strdup(path), binary);
    }
    return dwfl_addrmodule(binary, address);
}

static char *describe_site(struct merge *merge, const char *text)
{
    const char *plus = strrchr(text, '+');
    g_autofree char *path = g_strndup(text, plus ? (size_t)(plus - text) : 0);
    Dwarf_Addr address = plus ? g_ascii_strtoull(plus + 1, NULL, 16) : 0;
    Dwfl_Module *module = module_of(merge, path, address);
    Dwfl_Line *line = module ? dwfl_module_getsrc(module, address) : NULL;
    int number = 0;
    const char *source = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
    g_autofree char *name = g_path_get_basename(source ? source : text);
    return source ? g_strdup_printf("%s:%d", name, number) : g_steal_pointer(&name);
}

static void add_site(struct merge *merge, const char *text)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(merge->site_numbers, text));
    if (!number) {
        g_autofree char *description = describe_site(merge, text);
        import_set_site(merge->import, description);
        number = merge->import->site;
        g_hash_table_insert(merge->site_numbers, g_strdup(text), GUINT_TO_POINTER(number));
    }
    g_array_append_val(merge->sites, number);
}

static void write_record(const struct trace_record *record, void *context)
{
    const struct merge *merge = context;
    trace_writer_add(merge->import->writer, merge->rank, record);
}

static bool add_completion(struct merge *merge, struct byte_cursor *in)
{
    struct completion completion = {.request = unzigzag(varint_get(in))};
    completion.source = (int)unzigzag(varint_get(in));
    completion.tag = (int)unzigzag(varint_get(in));
    wildcards_settle(completion, merge->wildcards);
    return !in->overrun;
}

static bool add_entry(struct merge *merge, struct byte_cursor *in)
{
    struct trace_record *record = &merge->record;
    switch (varint_get(in)) {
    case PART_OPERATION:
        return trace_dictionary_add(&merge->dictionary, text_get(in));
    case PART_SITE:
        add_site(merge, text_get(in));
        return !in->overrun;
    case PART_RECORD:
        if (!trace_record_decode(in, &merge->dictionary, &merge->clock, record) ||
            record->site > merge->sites->len)
            return false;
        if (record->site)
            record->site = g_array_index(merge->sites, uint32_t, record->site - 1);
        wildcards_add(&merge->wildcards, record, (struct record_sink){write_record, merge});
        return true;
    case PART_COMPLETION:
        return add_completion(merge, in);
    default:
        return false;
    }
}

static bool add_entries(struct merge *merge, const uint8_t *entries, size_t size)
{
    struct byte_cursor in = {entries, entries + size, false};
    while (in.at < in.end)
        if (!add_entry(merge, &in))
            return false;
    return true;
}

static const struct part *part_of(GMappedFile *file, const char *path, GError **error)
{
    size_t size = g_mapped_file_get_length(file);
    const struct part *part = (const struct part *)g_mapped_file_get_contents(file);
    if (size < sizeof *part || part->frames_end > size)
        error_set(error, "%s: byte %zu: the recording is truncated", path, size);
    else if (memcmp(part->magic, PART_MAGIC, sizeof part->magic) != 0 || part->rank < 0 ||
             part->ranks > TRACE_MOST_RANKS || (part->ranks && part->rank >= part->ranks) ||
             (uint64_t)part->used + part->pending > sizeof part->recent)
        error_set(error, "%s: byte 0: this is not a recording of this Farside", path);
    else if (part->broken)
        error_set(error, "%s: rank %d could not write all of its recording", path, part->rank);
    return *error ? NULL : part;
}

static bool add_rank(struct merge *merge, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    const struct part *part = file ? part_of(file, path, error) : NULL;
    if (!part)
        return false;
    merge->dictionary.count = 0;
    merge->clock = 0;
    merge->rank = part->rank;
    g_array_set_size(merge->sites, 0);
    merge->finalized &= part->finalized;
    merge->other_threads |= part->other_threads;
    g_autofree char *host = g_strndup(part->host, sizeof part->host);
    if (!merge->first_host)
        merge->first_host = g_strdup(host);
    merge->on_first_host += g_str_equal(host, merge->first_host);

    uint32_t size;
    for (uint64_t at = sizeof *part; at + sizeof size <= part->frames_end;
         at += sizeof size + size) {
        const uint8_t *frame = (const uint8_t *)part + at;
        memcpy(&size, frame, sizeof size);
        if (at + sizeof size + size > part->frames_end ||
            bytes_decompress(&merge->zstd, frame + sizeof size, size, TRACE_LARGEST_BLOCK,
                             &merge->entries) ||
            !add_entries(merge, merge->entries.data, merge->entries.size))
            return error_set(error, "%s: byte %" G_GUINT64_FORMAT ": the recording is corrupt",
                             path, at);
    }
    return add_entries(merge, part->recent, part->used + part->pending) ||
           error_set(error, "%s: the recording's last records are corrupt", path);
}

static bool list_part(struct merge *merge, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    const struct part *part = file ? part_of(file, path, error) : NULL;
    if (!part || part->ranks <= 0)
        return part != NULL;
    GPtrArray *paths = merge->paths;
    if (paths->len == 0)
        g_ptr_array_set_size(paths, part->ranks);
    if (paths->len != (unsigned)part->ranks || paths->pdata[part->rank])
        return error_set(error, "%s belongs to a second MPI run; record one run at a time", path);
    paths->pdata[part->rank] = g_strdup(path);
    return true;
}

static bool add_ranks(struct merge *merge, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; !*error && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, PART_SUFFIX))
            list_part(merge, path, error);
    }
    if (!*error && merge->paths->len == 0)
        return error_set(error,
                         "%s holds no recording: no process called MPI_Init under the recorder\n"
                         "  the program must be linked dynamically to MPICH",
                         folder);
    for (unsigned rank = 0; !*error && rank < merge->paths->len; rank++) {
        if (!merge->paths->pdata[rank])
            return error_set(error,
                             "%s holds no recording of rank %u\n"
                             "  every node must see that folder and the recorder's library",
                             folder, rank);
        add_rank(merge, merge->paths->pdata[rank], error);
        wildcards_flush(&merge->wildcards, (struct record_sink){write_record, merge});
    }
    return !*error;
}

bool import_recording(struct import *import, const char *path, GError **error)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) binaries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)dwfl_end);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct merge merge = {import,         numbers,           binaries,
                          .paths = paths, .finalized = true, .sites = sites};
    bool good = add_ranks(&merge, path, error);
    import->ranks = (int)paths->len;
    g_autofree char *per_node = g_strdup_printf("%d", merge.on_first_host);
    if (merge.on_first_host < import->ranks)
        trace_writer_set(import->writer, "ranks_per_node", per_node);
    trace_writer_set(import->writer, "compute", "measured");
    trace_writer_set(import->writer, "outcome", merge.finalized ? "ok" : "failed");
    if (merge.other_threads)
        import_omit(import, "several threads called MPI; only each rank's first is recorded");
    ZSTD_freeDCtx(merge.zstd);
    bytes_clear(&merge.entries);
    trace_record_clear(&merge.record);
    free(merge.dictionary.words);
    g_free(merge.first_host);
    return good;
}
