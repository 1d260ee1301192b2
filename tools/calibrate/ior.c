/* The text that IOR 3.2 and later print. Each result becomes the probe's case for that work. */
#include "calibrate/input.h"

#include <math.h>
#include <string.h>

/* The fields of a result: access, bw(MiB/s), perhaps IOPS and latency, and then these, counted from
 * the end: block(KiB), xfer(KiB), open(s), wr/rd(s), close(s), total(s), iter. */
enum { BLOCK_FROM_END = 7, TRANSFER_FROM_END = 6, TOTAL_FROM_END = 2, LEAST_FIELDS = 9 };

static const char *option(GHashTable *options, const char *name)
{
    const char *value = g_hash_table_lookup(options, name);
    return value ? value : "";
}

static int count_option(GHashTable *options, const char *name)
{
    uint64_t count = g_ascii_strtoull(option(options, name), NULL, 10);
    return count <= G_MAXINT ? (int)count : 0;
}

static bool check_options(GHashTable *options, GError **error)
{
    const char *api = option(options, "api");
    if (!count_option(options, "tasks") || !count_option(options, "clients per node") ||
        !count_option(options, "segments"))
        return error_set(error, "IOR's options \"tasks\", \"clients per node\" and \"segments\" "
                                "must come before its results; give its whole output");
    if (g_ascii_strcasecmp(api, "POSIX") != 0 && g_ascii_strcasecmp(api, "MPIIO") != 0)
        return error_set(error, "IOR's api must be POSIX or MPIIO, not \"%s\"", api);
    if (g_str_equal(option(options, "ordering in a file"), "random") ||
        *option(options, "stonewallingTime"))
        return error_set(error, "IOR runs with random offsets or a deadline cannot be used");
    return true;
}

static char *variant_of(GHashTable *options)
{
    bool own = g_str_equal(option(options, "access"), "file-per-process");
    bool sync =
        g_regex_match_simple("\\s'?-[BCcEFgkrvw]*e|fsync=1", option(options, "Command line"), 0, 0);
    return g_strconcat(own ? "own" : "shared",
                       g_str_equal(option(options, "type"), "collective") ? "+collective" : "",
                       sync ? "+sync" : "", *option(options, "task offset") ? "+shift" : "", NULL);
}

static bool read_result(GHashTable *options, const char *line, const char *where, struct rows *rows,
                        GError **error)
{
    g_auto(GStrv) fields = g_regex_split_simple("\\s+", line, 0, 0);
    char **end = fields + g_strv_length(fields);
    if (end - fields < LEAST_FIELDS)
        return error_set(error, "the result is cut short");
    double block = g_ascii_strtod(end[-BLOCK_FROM_END], NULL) * 1024;
    double transfer = g_ascii_strtod(end[-TRANSFER_FROM_END], NULL) * 1024;
    if (!(transfer >= 1 && transfer <= G_MAXINT && block >= transfer &&
          block / transfer <= G_MAXINT))
        return error_set(error, "the block and transfer sizes are out of range");
    if (!check_options(options, error))
        return false;
    g_autofree char *variant = variant_of(options);
    struct row row = {.seconds = g_ascii_strtod(end[-TOTAL_FROM_END], NULL), .fitted = true};
    struct probe_case probe = {.test = fields[0],
                               .variant = variant,
                               .ranks = count_option(options, "tasks"),
                               .ranks_per_node = count_option(options, "clients per node"),
                               .writers = count_option(options, "tasks"),
                               .bytes = (int)lround(transfer),
                               .count = (int)lround(block / transfer),
                               .segments = count_option(options, "segments")};
    return rows_add_probe(rows, &row, (char *[]){NULL}, &probe, where, error);
}

bool input_read_ior(const struct input *input, struct rows *rows, GError **error)
{
    g_autoptr(GHashTable) options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bool in_results = false;
    for (int i = 0; input->lines[i]; i++) {
        const char *line = input->lines[i], *colon = strchr(line, ':');
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        if (g_str_has_prefix(line, "Options:")) {
            g_hash_table_remove(options, "task offset");
            g_hash_table_remove(options, "stonewallingTime");
        }
        if (g_str_has_prefix(line, "access") && strstr(line, "bw(MiB/s)"))
            in_results = true;
        else if (g_str_has_prefix(line, "Summary of all tests") || g_str_has_prefix(line, "Max "))
            in_results = false;
        else if (in_results && g_regex_match_simple("^(write|read)\\s+\\d", line, 0, 0) &&
                 !read_result(options, line, where, rows, error))
            return error_prefix(error, "%s: ", where);
        else if (colon)
            g_hash_table_insert(options, g_strstrip(g_strndup(line, (size_t)(colon - line))),
                                g_strstrip(g_strdup(colon + 1)));
    }
    return true;
}
