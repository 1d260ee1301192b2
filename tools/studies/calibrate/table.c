/* CSV: the probe's output, or a user's own runs and times as a spreadsheet saves them. */
#include "base/message.h"
#include "base/settings.h"
#include "base/units.h"
#include "studies/calibrate/input.h"

#include <csv.h>
#include <math.h>
#include <string.h>

struct table {
    char delimiter;
    GPtrArray *names, *cells; /* of the columns, and of the row in hand */
    const char *time_name;
    double time_unit;
};

static const char *const known_columns[] = {
    "command", "ranks", "ranks_per_node", "marker", "name",    "fit",
    "note",    "test",  "variant",        "peer",   "writers", "stripes",
    "bytes",   "count", "segments",       "",       NULL};

static void add_cell(void *text, size_t length, void *cells)
{
    g_ptr_array_add(cells, g_strstrip(g_strndup(text ? text : "", length)));
}

/* NULL if a quote is out of place. */
static GPtrArray *split(const char *line, char delimiter)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_parse(&parser, line, strlen(line), add_cell, NULL, cells);
    bool whole = csv_fini(&parser, add_cell, NULL, cells) == 0;
    csv_free(&parser);
    return whole ? g_steal_pointer(&cells) : NULL;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* Seconds per unit of a column named as in "seconds" or "Time (ms)", or 0 for another column. */
static double time_unit_of(const char *name)
{
    if (!matches("^(measured_)?(seconds|(run_?|wall_?)?time(_?[(\\[]?(s|sec|seconds|ms|us|min)"
                 "[)\\]]?)?)$",
                 name))
        return 0;
    return matches("ms.?$", name)    ? 1e-3
           : matches("us.?$", name)  ? 1e-6
           : matches("min.?$", name) ? 60
                                     : 1;
}

static bool is_setting(const char *name)
{
    return matches("^([^\\s]+:[\\w.]+|[a-z]\\w*\\.\\w+)$", name);
}

static bool has_column(const struct table *table, const char *name)
{
    return g_ptr_array_find_with_equal_func(table->names, name, g_str_equal, NULL);
}

static bool try_header(struct table *table, const char *line)
{
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        *table = (struct table){.delimiter = *delimiter, .names = split(line, *delimiter)};
        for (unsigned i = 0; table->names && i < table->names->len; i++) {
            char *name = table->names->pdata[i];
            bool has_id = strchr(name, ':');
            for (char *at = name; *at && !has_id; at++)
                *at = (char)(*at == ' ' || *at == '-' ? '_' : g_ascii_tolower(*at));
            if (!table->time_name && (table->time_unit = time_unit_of(name)) > 0)
                table->time_name = name;
        }
        if (table->time_name && (has_column(table, "command") || has_column(table, "test")))
            return true;
        g_clear_pointer(&table->names, g_ptr_array_unref);
    }
    return false;
}

static bool check_header(const struct table *table, const char *path, GError **error)
{
    for (unsigned i = 0; i < table->names->len; i++) {
        const char *name = table->names->pdata[i];
        unsigned first;
        g_ptr_array_find_with_equal_func(table->names, name, g_str_equal, &first);
        if (*name && first != i)
            return error_set(error, "two columns are named \"%s\"", name);
        if (name != table->time_name && time_unit_of(name) > 0)
            return error_set(error, "both \"%s\" and \"%s\" are times", table->time_name, name);
        if (is_setting(name) && !strchr(name, ':') && !settings_find(name, error))
            return false;
        if (!is_setting(name) && name != table->time_name && !g_strv_contains(known_columns, name))
            message_print("warning: %s: the column \"%s\" is not used", path, name);
    }
    return true;
}

/* NULL if the cell is empty or absent. */
static const char *cell(const struct table *table, const char *name)
{
    unsigned i;
    if (!g_ptr_array_find_with_equal_func(table->names, name, g_str_equal, &i))
        return NULL;
    const char *text = i < table->cells->len ? table->cells->pdata[i] : "";
    return *text ? text : NULL;
}

/* The text with a decimal point and no grouping of digits, which the caller frees. */
static char *plain_number(const struct table *table, const char *text, bool whole, GError **error)
{
    GString *plain = g_string_new(text);
    bool grouped = matches("^[1-9]\\d{0,2}([,. '\\x{a0}\\x{202f}]\\d{3})+$", text);
    bool comma_is_usual = table->delimiter == ';';
    if (whole && grouped) {
        g_string_truncate(plain, 0);
        for (const char *at = text; *at; at++)
            if (g_ascii_isdigit(*at))
                g_string_append_c(plain, *at);
    } else if (grouped && strchr(text, comma_is_usual ? '.' : ',')) {
        error_set(error, "\"%s\" may be thousands or decimals; write it with %s and no grouping",
                  text, comma_is_usual ? "a decimal comma" : "a decimal point");
        return g_string_free(plain, TRUE);
    } else if (matches("^\\d{1,3}(,\\d{3})+\\.\\d+$", text)) {
        g_string_replace(plain, ",", "", 0);
    } else if (matches("^\\d{1,3}(\\.\\d{3})+,\\d+$", text)) {
        g_string_replace(plain, ".", "", 0);
    }
    if (matches("^\\d+,\\d+[^,]*$", plain->str))
        g_string_replace(plain, ",", ".", 0);
    return g_string_free(plain, FALSE);
}

static bool read_count(const struct table *table, const char *name, int *count, GError **error)
{
    const char *text = cell(table, name);
    g_autofree char *plain = plain_number(table, text ? text : "0", true, NULL);
    char *end;
    double value = g_ascii_strtod(plain, &end);
    if (*end || !(value >= 0 && value <= G_MAXINT) || value != floor(value))
        return error_set(error, "%s is \"%s\", which is not a whole number up to %d", name, text,
                         G_MAXINT);
    *count = (int)value;
    return true;
}

static bool read_time(const struct table *table, double *seconds, GError **error)
{
    const char *text = cell(table, table->time_name);
    if (!text)
        return error_set(error, "the row has no measured time");
    g_autofree char *plain = plain_number(table, text, false, error);
    if (!plain)
        return false;
    char *end;
    *seconds = g_ascii_strtod(plain, &end);
    if (!matches("^\\d+:\\d\\d:\\d\\d(\\.\\d+)?$", plain)) {
        *seconds *= table->time_unit;
        return !*end || units_parse(plain, UNIT_TIME, seconds, error);
    }
    while (*end == ':')
        *seconds = *seconds * 60 + g_ascii_strtod(end + 1, &end);
    return true;
}

static bool add_settings(const struct table *table, GStrvBuilder *options, GError **error)
{
    for (unsigned i = 0; i < table->names->len; i++) {
        const char *name = table->names->pdata[i], *text = cell(table, name);
        if (!text || !is_setting(name))
            continue;
        g_autofree char *value = plain_number(table, text, false, error);
        if (!value)
            return false;
        g_autofree char *set = g_strconcat(name, "=", value, NULL);
        g_strv_builder_add_many(options, "--set", set, NULL);
    }
    return true;
}

static void add_count(GStrvBuilder *options, const char *option, int count)
{
    g_autofree char *text = g_strdup_printf("%d", count);
    if (count > 0)
        g_strv_builder_add_many(options, option, text, NULL);
}

static bool read_case(const struct table *table, struct probe_case *probe, GError **error)
{
    probe->test = cell(table, "test");
    probe->variant = cell(table, "variant");
    if (!probe->test || !probe->variant || !probe->ranks || !probe->ranks_per_node)
        return error_set(error, "a row needs a command, or else the probe's ranks, ranks_per_node, "
                                "test and variant");
    return read_count(table, "peer", &probe->peer, error) &&
           read_count(table, "writers", &probe->writers, error) &&
           read_count(table, "stripes", &probe->stripes, error) &&
           read_count(table, "bytes", &probe->bytes, error) &&
           read_count(table, "count", &probe->count, error) &&
           read_count(table, "segments", &probe->segments, error);
}

static bool read_row(const struct table *table, struct rows *rows, const char *where,
                     GError **error)
{
    const char *fit = cell(table, "fit"), *command = cell(table, "command");
    if (fit && !matches("^(yes|true|1|no|false|0)$", fit))
        return error_set(error, "fit is yes or no, not \"%s\"", fit);
    struct row row = {.name = (char *)cell(table, "name"),
                      .marker = (char *)cell(table, "marker"),
                      .fitted = !fit || matches("^[yt1]", fit)};
    struct probe_case probe = {0};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!read_count(table, "ranks", &probe.ranks, error) ||
        !read_count(table, "ranks_per_node", &probe.ranks_per_node, error) ||
        !read_time(table, &row.seconds, error))
        return false;
    if (command) {
        add_count(builder, "-n", probe.ranks);
        add_count(builder, "--ranks-per-node", probe.ranks_per_node);
    }
    if (!add_settings(table, builder, error))
        return false;
    g_auto(GStrv) options = g_strv_builder_end(builder);
    if (command)
        return rows_add_command(rows, &row, options, command, where, error);
    return read_case(table, &probe, error) &&
           rows_add_probe(rows, &row, options, &probe, where, error);
}

static bool read_line(struct table *table, const char *line, struct rows *rows, const char *where,
                      GError **error)
{
    g_autoptr(GPtrArray) cells = table->cells = split(line, table->delimiter);
    if (!cells)
        return error_set(error, "a quote is not closed; a cell cannot span lines");
    for (unsigned i = table->names->len; i < cells->len; i++)
        if (*(char *)cells->pdata[i])
            return error_set(error,
                             "the row has more cells than the header; a cell with \"%c\" in "
                             "it needs quotes",
                             table->delimiter);
    return read_row(table, rows, where, error);
}

bool input_read_table(const struct input *input, struct rows *rows, GError **error)
{
    struct table table = {0};
    const char *header = NULL;
    for (int i = 0; input->lines[i]; i++) {
        const char *line = input->lines[i];
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        if (!line[strspn(line, ",;\t \"")] || *line == '#' || g_strcmp0(line, header) == 0)
            continue;
        if (header && !read_line(&table, line, rows, where, error))
            return error_prefix(error, "%s: ", where);
        if (header || !matches("seconds|time", line) || !try_header(&table, line))
            continue;
        header = line;
        if (!check_header(&table, input->path, error))
            return error_prefix(error, "%s: ", where);
    }
    g_clear_pointer(&table.names, g_ptr_array_unref);
    return true;
}
