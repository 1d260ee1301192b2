/* Farside's text form, which docs/traces.md describes. */
#include "base/text.h"
#include "base/units.h"
#include "replay/formats/names.h"
#include "replay/import/formats.h"

#include <math.h>
#include <string.h>

struct text_line {
    int op;
    struct import_field fields[TRACE_MOST_FIELDS];
    size_t count;
    GPtrArray *memory; /* what the fields point to */
};

/* Text may be quoted, with C's escapes. */
static char *unquote(const char *word, GError **error)
{
    size_t length = strlen(word);
    if (*word != '"')
        return g_strdup(word);
    size_t end = 1;
    while (end < length && word[end] != '"')
        end += word[end] == '\\' ? 2 : 1;
    if (end != length - 1) {
        error_set(error, "%s does not end with its closing quote", word);
        return NULL;
    }
    g_autofree char *inner = g_strndup(word + 1, length - 2);
    return g_strcompress(inner);
}

static bool parse_term(const struct trace_field *field, const char *word, int64_t *value,
                       GError **error)
{
    if (g_str_has_prefix(word, "MPI_"))
        return names_find(field, word, value) ||
               error_set(error, "%s cannot be %s", field->name, word);
    if (lines_parse_integer(word, value))
        return true;
    double size;
    if (!field->object && g_str_has_suffix(word, "B") &&
        units_parse(word, UNIT_SIZE, &size, NULL) && size < 0x1p63 && size == rint(size)) {
        *value = (int64_t)size;
        return true;
    }
    return error_set(error, "%s=\"%s\" is not a whole number", field->name, word);
}

static bool parse_number(const struct trace_field *field, char *word, int64_t *value,
                         GError **error)
{
    *value = 0;
    for (char *term; (term = strsep(&word, "|"));) {
        int64_t part;
        if (!parse_term(field, term, &part, error))
            return false;
        *value |= part;
    }
    return true;
}

/* Whole picoseconds are read as such, since a double would round those of a long run. */
static bool parse_time(const char *name, const char *word, int64_t *value, GError **error)
{
    char *end;
    *value = g_ascii_strtoll(word, &end, 10);
    if (end != word && *value >= 0 && *value <= TIME_LIMIT && g_str_equal(end, "ps"))
        return true;
    double seconds;
    if (!units_parse(word, UNIT_TIME, &seconds, error))
        return error_prefix(error, "%s=", name);
    *value = time_from_seconds(seconds);
    return true;
}

static bool parse_buffer(const struct trace_field *field, char *word, struct import_field *parsed,
                         GError **error)
{
    if (g_str_equal(word, "MPI_BOTTOM") || g_str_equal(word, "MPI_IN_PLACE")) {
        parsed->allocation = g_str_equal(word, "MPI_BOTTOM") ? TRACE_BOTTOM : TRACE_IN_PLACE;
        return true;
    }
    char *colon = strchr(word, ':');
    if (!colon)
        return parse_number(field, word, &parsed->value, error);
    *colon = '\0';
    return parse_number(field, word, &parsed->allocation, error) &&
           parse_number(field, colon + 1, &parsed->value, error);
}

static bool parse_list(const struct trace_field *field, char *word, struct import_field *parsed,
                       GPtrArray *memory, GError **error)
{
    size_t length = *word != '\0';
    for (const char *at = word; *at; at++)
        length += *at == ',';
    if (length > TRACE_MOST_VALUES)
        return error_set(error, "%s has more than the limit of %d values", field->name,
                         TRACE_MOST_VALUES);
    int64_t *list = g_new(int64_t, length);
    g_ptr_array_add(memory, list);
    parsed->list = list;
    parsed->value = (int64_t)length;
    for (size_t i = 0; i < length; i++)
        if (!parse_number(field, strsep(&word, ","), &list[i], error))
            return false;
    return true;
}

static bool refuse_field(const struct trace_op *op, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < op->field_count; i++)
        g_string_append_printf(known, " %s", op->fields[i].name);
    return error_set(error, "%s has no field \"%s\"; its fields are:%s", op->name, name,
                     known->len ? known->str : " none");
}

static bool parse_field(struct text_line *line, const char *name, char *word, GError **error)
{
    const struct trace_op *op = &trace_ops()[line->op];
    int index = trace_field_named(op, name);
    if (index < 0)
        return refuse_field(op, name, error);
    const struct trace_field *field = &op->fields[index];
    for (size_t i = 0; i < line->count; i++)
        if (line->fields[i].name == field->name)
            return error_set(error, "%s is given twice", name);
    struct import_field *parsed = &line->fields[line->count++];
    *parsed = (struct import_field){.name = field->name};
    switch (field->type) {
    case TRACE_TIME:
        return parse_time(name, word, &parsed->value, error);
    case TRACE_BUFFER:
        return parse_buffer(field, word, parsed, error);
    case TRACE_NUMBERS:
    case TRACE_HANDLES:
        return parse_list(field, word, parsed, line->memory, error);
    case TRACE_TEXT:
        g_ptr_array_add(line->memory, unquote(word, error));
        parsed->text = line->memory->pdata[line->memory->len - 1];
        return parsed->text != NULL;
    default:
        return parse_number(field, word, &parsed->value, error);
    }
}

/* Besides its own fields, any record may have a site, times and the word "failed". */
static bool parse_word(struct import *import, struct text_line *line, char *word, GError **error)
{
    if (g_str_equal(word, "failed"))
        return import->failed = true;
    char *value = strchr(word, '=');
    if (!value)
        return error_set(error, "\"%s\" is not of the form FIELD=VALUE", word);
    *value++ = '\0';
    if (g_str_equal(word, "site")) {
        g_autofree char *site = unquote(value, error);
        if (site)
            import_set_site(import, site);
        return site != NULL;
    }
    if (!g_str_equal(word, "at") && !g_str_equal(word, "took"))
        return parse_field(line, word, value, error);
    int64_t *time = *word == 'a' ? &import->start : &import->duration;
    if (!parse_time(word, value, time, error))
        return false;
    *time /= TIME_NANOSECOND;
    return true;
}

static bool find_op(const char *name, int *op, GError **error)
{
    if ((*op = trace_op_named(name)) >= 0)
        return true;
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (int i = 0; i < TRACE_OP_COUNT; i++)
        if (trace_ops()[i].name)
            g_ptr_array_add(known, (void *)trace_ops()[i].name);
    const char *nearest =
        strlen(name) < TRACE_DEFINITION_SIZE ? text_nearest(name, (void *)known->pdata) : NULL;
    if (nearest)
        return error_set(error, "a trace has no \"%s\"; did you mean %s?", name, nearest);
    return error_set(error, "a trace has no \"%s\"", name);
}

static bool parse_ranks(char *word, int ranks, int64_t *first, int64_t *last, GError **error)
{
    *first = 0;
    *last = ranks - 1;
    if (ranks == 0)
        return error_set(error, "the number of ranks must come first, as in \"ranks 4\"");
    if (g_str_equal(word, "*"))
        return true;
    char *end;
    *first = *last = g_ascii_strtoll(word, &end, 10);
    if (*end == '-' && g_ascii_isdigit(end[1]))
        *last = g_ascii_strtoll(end + 1, &end, 10);
    if (*end || *first > *last)
        return error_set(error, "\"%s\" is not a rank, a range such as 0-3, or *", word);
    return *last < ranks || error_set(error, "there is no rank %s among %d ranks", word, ranks);
}

static bool parse_record(struct import *import, const line_reader *lines, GError **error)
{
    char **words = (char **)lines->words->pdata;
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct text_line line = {.memory = memory};
    int64_t first, last;
    if (!parse_ranks(words[0], import->ranks, &first, &last, error) ||
        !find_op(words[1], &line.op, error))
        return false;
    import->site = 0;
    import->start = import->duration = 0;
    import->failed = false;
    for (unsigned i = 2; i < lines->words->len; i++)
        if (!parse_word(import, &line, words[i], error))
            return false;
    if (!import->site && (line.op < CALL_ID_COUNT || line.op >= TRACE_POSIX))
        import_set_line(import, lines->path, lines->number);
    for (import->rank = (int)first; import->rank <= last; import->rank++)
        import_add(import, line.op, line.fields, line.count);
    return true;
}

static bool parse_property(struct import *import, char **words, unsigned count, GError **error)
{
    static const char *const keys[] = {TEXT_TRACE_WORD, "ranks", TEXT_TRACE_PROPERTIES, NULL};
    if (!g_strv_contains(keys, words[0]))
        return error_set(error, "\"%s\" is neither a rank nor a property such as \"ranks\"",
                         words[0]);
    if (count > 2)
        return error_set(error, "%s takes one value; quote one that has spaces", words[0]);
    if (g_str_equal(words[0], TEXT_TRACE_WORD))
        return g_str_equal(words[1], "1") ||
               error_set(error, "this Farside reads version 1, not %s", words[1]);
    if (g_str_equal(words[0], "ranks")) {
        int64_t ranks;
        if (import->ranks || !lines_parse_integer(words[1], &ranks) || ranks < 1 ||
            ranks > TRACE_MOST_RANKS)
            return error_set(error, "ranks must be given once, from 1 to %d", TRACE_MOST_RANKS);
        import->ranks = (int)ranks;
        return true;
    }
    g_autofree char *value = unquote(words[1], error);
    if (value)
        trace_writer_set(import->writer, words[0], value);
    return value != NULL;
}

static bool parse_line(struct import *import, line_reader *lines, GError **error)
{
    unsigned count = lines_split(lines);
    char **words = (char **)lines->words->pdata;
    if (count < 2)
        return error_set(error, "nothing follows \"%s\"", words[0]);
    if (g_ascii_isdigit(*words[0]) || *words[0] == '*')
        return parse_record(import, lines, error);
    return parse_property(import, words, count, error);
}

bool import_text(struct import *import, const char *path, GError **error)
{
    g_autoptr(line_reader) lines = lines_open(path, error);
    while (lines && lines_next(lines, error))
        if (!parse_line(import, lines, error))
            return lines_blame(lines, error);
    return !*error;
}
