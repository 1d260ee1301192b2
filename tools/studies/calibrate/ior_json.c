/* What IOR prints with -O summaryFormat=JSON. No parser of JSON takes that: IOR mixes its log into
 * it, and its brackets do not match with -v or before 3.3. Its innermost objects are whole, so
 * those are read, and each is known by its members. */
#include "studies/calibrate/input.h"
#include "studies/calibrate/ior_run.h"

#include <math.h>
#include <string.h>

/* A brace, or a name and its value. IOR does not escape the quotes in a text. */
#define TOKEN "[{}]|\"([\\w ]++)\"\\s*+:\\s*+(?:\"(.*?)(?:\"(?=\\s*+(?:[,}]|$))|$)|([\\w.+-]*+))"

struct reader {
    const char *path;
    int line, object_line;
    GHashTable *members; /* of the object in hand, as text by name */
    struct ior_run run;
    bool in_head;
    double block, transfer; /* in bytes */
    double all_blocks;
    bool has_written, has_read;
};

static bool has_member(const struct reader *reader, const char *name)
{
    return g_hash_table_contains(reader->members, name);
}

/* NAN if it is missing or is no number. */
static double number_of(const struct reader *reader, const char *name)
{
    const char *text = g_hash_table_lookup(reader->members, name);
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : NAN;
    return text && *text && !*end ? number : NAN;
}

static void read_parameters(struct reader *reader)
{
    reader->block = number_of(reader, "blockSize");
    reader->transfer = number_of(reader, "transferSize");
}

static void read_options(struct reader *reader)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, reader->members);
    ior_run_set_option(&reader->run, "Options", "");
    for (void *name, *value; g_hash_table_iter_next(&all, &name, &value);)
        ior_run_set_option(&reader->run, name, value);
    reader->all_blocks = number_of(reader, "segments") * number_of(reader, "tasks");
    reader->in_head = reader->has_written = reader->has_read = false;
}

/* Times have four decimals, so that of a short run is better known from its rate. */
static double seconds_of(const struct reader *reader, double bytes_per_second)
{
    static const double rounding = 0.51e-4;
    double printed = number_of(reader, "totalTime");
    double exact = reader->block * reader->all_blocks / bytes_per_second;
    return fabs(exact - printed) < rounding ? exact : printed;
}

static bool is_in_result(const struct reader *reader)
{
    const char *access = g_hash_table_lookup(reader->members, "access");
    return g_strcmp0(access, "write") == 0 || g_strcmp0(access, "read") == 0;
}

static bool refuse_result(const struct reader *reader, GError **error)
{
    return error_set(error, "%s:%d: the result is cut short, or is not as IOR prints it",
                     reader->path, reader->object_line);
}

static bool read_result(struct reader *reader, struct rows *rows, GError **error)
{
    const char *access = g_hash_table_lookup(reader->members, "access");
    struct ior_result result = {.is_read = g_str_equal(access, "read"),
                                .block = reader->block,
                                .transfer = reader->transfer,
                                .bytes_per_second = number_of(reader, "bwMiB") * (1 << 20),
                                .moving_seconds = number_of(reader, "wrRdTime")};
    result.seconds = seconds_of(reader, result.bytes_per_second);
    if (isnan(result.bytes_per_second + result.moving_seconds + result.seconds))
        return refuse_result(reader, error);
    bool *has_run = result.is_read ? &reader->has_read : &reader->has_written;
    result.is_first = !*has_run;
    *has_run = true;
    g_autofree char *where = g_strdup_printf("%s:%d", reader->path, reader->object_line);
    return ior_run_add_result(&reader->run, &result, where, rows, error) ||
           error_prefix(error, "%s: ", where);
}

static bool read_brace(struct reader *reader, char brace, struct rows *rows, GError **error)
{
    if (is_in_result(reader) &&
        !(brace == '}' ? read_result(reader, rows, error) : refuse_result(reader, error)))
        return false;
    if (has_member(reader, "clients per node"))
        read_options(reader);
    else if (has_member(reader, "blockSize") && !has_member(reader, "operation"))
        read_parameters(reader);
    g_hash_table_remove_all(reader->members);
    reader->object_line = reader->line;
    return true;
}

/* The head of a run has these two in either order, since a tool may have sorted them. */
static void read_member(struct reader *reader, const char *name, const char *value)
{
    bool is_version = g_str_equal(name, "Version"), is_command = g_str_equal(name, "Command line");
    if ((is_version || is_command) && !reader->in_head) {
        ior_run_begin(&reader->run, "");
        reader->in_head = true;
    }
    if (is_version)
        reader->run.release = (int)MIN(g_ascii_strtoull(value, NULL, 10), G_MAXINT);
    else if (is_command)
        ior_run_set_option(&reader->run, name, value);
    else
        g_hash_table_insert(reader->members, g_strdup(name), g_strdup(value));
}

static bool read_line(struct reader *reader, const GRegex *token, const char *line,
                      struct rows *rows, GError **error)
{
    ior_run_read_remark(&reader->run, line);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(token, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        if (*groups[0] == '"')
            read_member(reader, groups[1], groups[g_strv_length(groups) - 1]);
        else if (!read_brace(reader, *groups[0], rows, error))
            return false;
    }
    return true;
}

bool input_read_ior_json(const struct input *input, struct rows *rows, GError **error)
{
    g_autoptr(GRegex) token = g_regex_new(TOKEN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct reader reader = {input->path, .members = members,
                            .run = ior_run_new(input->row_options)};
    bool is_good = true;
    while (is_good && input->lines[reader.line])
        is_good = read_line(&reader, token, input->lines[reader.line++], rows, error);
    ior_run_clear(&reader.run);
    return is_good && (!is_in_result(&reader) || refuse_result(&reader, error));
}
