#include "base/output.h"
#include "replay/export/export.h"
#include "replay/formats/names.h"
#include "replay/import/formats.h"
#include "replay/play/player.h"

#include <inttypes.h>
#include <string.h>

static void put_text(FILE *out, const char *text)
{
    /* Letters beyond ASCII stay as they are, if they are valid. */
    char high[129] = "";
    for (int i = 0; i < 128 && g_utf8_validate(text, -1, NULL); i++)
        high[i] = (char)(128 + i);
    g_autofree char *escaped = g_strescape(text, high);
    bool plain = *text && g_str_equal(text, escaped) && !strpbrk(text, " #");
    fprintf(out, plain ? "%s" : "\"%s\"", escaped);
}

static void put_number(FILE *out, const struct trace_field *field, int64_t value)
{
    const char *name = names_of_value(field, value);
    if (name)
        fputs(name, out);
    else
        fprintf(out, "%" PRId64, value);
}

static void put_buffer(FILE *out, const int64_t *name)
{
    if (name[0] == TRACE_BOTTOM || name[0] == TRACE_IN_PLACE)
        fputs(name[0] == TRACE_BOTTOM ? "MPI_BOTTOM" : "MPI_IN_PLACE", out);
    else if (name[0] == TRACE_UNNAMED)
        fprintf(out, "%" PRId64, name[1]);
    else
        fprintf(out, "%" PRId64 ":%" PRId64, name[0], name[1]);
}

static bool says_nothing(const struct trace_field *field, const int64_t *values)
{
    if (field->type == TRACE_BUFFER)
        return !values[0] && !values[1] && field->kind != CALL_KIND_TARGET_DISP;
    return trace_type_is_list(field->type) && field->role != TRACE_INPUT && *values == 0;
}

static void put_field(FILE *out, const struct trace_field *field, const int64_t *values)
{
    fprintf(out, " %s=", field->name);
    if (field->type == TRACE_TEXT) {
        g_autofree char *text = player_text(values);
        put_text(out, text);
    } else if (trace_type_is_list(field->type)) {
        for (int64_t i = 1; i <= *values; i++) {
            put_number(out, field, values[i]);
            fputs(i < *values ? "," : "", out);
        }
    } else if (field->type == TRACE_BUFFER) {
        put_buffer(out, values);
    } else {
        put_number(out, field, *values);
        fputs(field->type == TRACE_TIME ? "ps" : "", out);
    }
}

static void put_record(FILE *out, const struct trace_reader *trace, int rank,
                       const struct trace_record *record)
{
    const struct trace_op *op = &trace_ops()[record->op];
    fprintf(out, "%d %s", rank, op->name);
    const int64_t *at = record->values;
    for (int i = 0; i < op->field_count; at += trace_field_width(&op->fields[i++], at))
        if (!says_nothing(&op->fields[i], at))
            put_field(out, &op->fields[i], at);
    if (record->failed)
        fputs(" failed", out);
    if (record->site) {
        fputs(" site=", out);
        put_text(out, trace_reader_site(trace, record->site));
    }
    if (record->start || record->duration)
        fprintf(out, " at=%" PRId64 "ns took=%" PRId64 "ns", record->start, record->duration);
    fputc('\n', out);
}

static void put_properties(FILE *out, const struct trace_reader *trace)
{
    static const char *const keys[] = {TEXT_TRACE_PROPERTIES};
    fprintf(out, TEXT_TRACE_WORD " 1\nranks %d\n", trace_reader_ranks(trace));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *value;
        for (size_t at = 0; (value = trace_reader_next_value(trace, keys[i], &at));) {
            fprintf(out, "%s ", keys[i]);
            put_text(out, value);
            fputc('\n', out);
        }
    }
}

bool export_text(const struct source *source, const char *path, GError **error)
{
    struct output *output = output_open(path, error);
    if (!output)
        return false;
    put_properties(output->stream, source->reader);
    trace_reader_expect_rank_order(source->reader);
    struct trace_record record = {0};
    for (int rank = 0; rank < trace_reader_ranks(source->reader); rank++)
        for (struct trace_cursor cursor = {.rank = rank};
             trace_reader_next(source->reader, &cursor, &record);)
            put_record(output->stream, source->reader, rank, &record);
    trace_record_clear(&record);
    if (source_check(source, error))
        return output_commit(output, error);
    output_discard(output);
    return false;
}
