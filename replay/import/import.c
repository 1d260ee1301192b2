#include "replay/import/import.h"

#include <mpi.h>
#include <string.h>

enum { MOST_NAMED_LINES = 100000 };

struct import *import_new(FILE *file)
{
    struct import *import = g_new0(struct import, 1);
    import->writer = trace_writer_new(file);
    import->sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    import->assumptions = g_ptr_array_new_with_free_func(g_free);
    import->omissions = g_ptr_array_new_with_free_func(g_free);
    return import;
}

bool import_finish(struct import *import, const char *path, GError **error)
{
    int ranks = import->ranks;
    const char *failure = trace_writer_finish(import->writer, MAX(ranks, 1));
    trace_record_clear(&import->record);
    g_hash_table_unref(import->sites);
    g_ptr_array_unref(import->assumptions);
    g_ptr_array_unref(import->omissions);
    g_free(import);
    if (failure)
        return error_set(error, "cannot convert %s in %s: %s", path, g_get_tmp_dir(), failure);
    return ranks > 0 || error_set(error, "%s holds nothing to replay", path);
}

static int64_t default_of(const struct trace_field *field)
{
    if (field->role == TRACE_FLAG)
        return 1;
    if (field->role == TRACE_INDEX)
        return MPI_UNDEFINED;
    if (field->type != TRACE_HANDLE)
        return field->kind == CALL_KIND_UNIT;
    if (field->object == TRACE_WIN || field->object == TRACE_FILE || field->object == TRACE_REQUEST)
        return 1;
    if (field->by_reference)
        return 0;
    return field->object == TRACE_COMM       ? trace_predefined(MPI_COMM_WORLD)
           : field->object == TRACE_DATATYPE ? trace_predefined(MPI_BYTE)
           : field->object == TRACE_OP       ? trace_predefined(MPI_BOR)
                                             : 0;
}

static void add_field(struct trace_record *record, const struct trace_field *field,
                      const struct import_field *given)
{
    if (field->type == TRACE_TEXT) {
        const char *standard = field->kind == CALL_KIND_DATAREP ? "native" : NULL;
        trace_record_add_text(record, given ? given->text : standard);
        return;
    }
    if (field->type == TRACE_BUFFER)
        trace_record_add(record, given ? given->allocation : TRACE_UNNAMED);
    trace_record_add(record, given ? given->value : default_of(field));
    for (int64_t i = 0; given && trace_type_is_list(field->type) && i < given->value; i++)
        trace_record_add(record, given->list[i]);
}

/* Returns how many of the fields it used. */
static size_t add(struct import *import, int op, const struct import_field *fields, size_t count)
{
    struct trace_record *record = &import->record;
    record->op = op;
    record->count = 0;
    record->site = import->site;
    record->start = import->start;
    record->duration = import->duration;
    record->failed = import->failed;
    const struct trace_op *known = &trace_ops()[op];
    size_t used = 0;
    for (int i = 0; i < known->field_count; i++) {
        const struct import_field *given = NULL;
        for (size_t k = 0; k < count && !given; k++)
            if (strcmp(fields[k].name, known->fields[i].name) == 0)
                given = &fields[k];
        used += given != NULL;
        add_field(record, &known->fields[i], given);
    }
    trace_writer_add(import->writer, import->rank, record);
    import->ranks = MAX(import->ranks, import->rank + 1);
    return used;
}

void import_add(struct import *import, int op, const struct import_field *fields, size_t count)
{
    size_t used = add(import, op, fields, count);
    g_assert(used == count);
}

void import_add_some(struct import *import, int op, const struct import_field *fields, size_t count)
{
    add(import, op, fields, count);
}

void import_set_site(struct import *import, const char *text)
{
    import->site = GPOINTER_TO_UINT(g_hash_table_lookup(import->sites, text));
    if (import->site)
        return;
    import->site = trace_writer_add_site(import->writer, text);
    g_hash_table_insert(import->sites, g_strdup(text), GUINT_TO_POINTER(import->site));
}

void import_set_line(struct import *import, const char *path, int64_t line)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    g_autofree char *text = g_hash_table_size(import->sites) < MOST_NAMED_LINES
                                ? g_strdup_printf("%s:%" G_GINT64_FORMAT, name, line)
                                : NULL;
    import_set_site(import, text ? text : name);
}

static bool add_if_new(GPtrArray *texts, const char *text)
{
    bool is_new = !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
    if (is_new)
        g_ptr_array_add(texts, g_strdup(text));
    return is_new;
}

void import_assume(struct import *import, const char *text)
{
    add_if_new(import->assumptions, text);
}

void import_omit(struct import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (add_if_new(import->omissions, text))
        trace_writer_set(import->writer, "warning", text);
}
