#include "studies/calibrate/input.h"

#include "base/text.h"

#include <string.h>

enum { MOST_BYTES = 4 << 20 };

/* A benchmark's lines as they were printed, before a terminal coloured them or a page changed their
 * spaces. */
static char **as_printed(char **lines)
{
    g_autoptr(GRegex) colour = g_regex_new("\\e\\[[\\d;]*[mK]", 0, 0, NULL);
    char **printed = g_new0(char *, g_strv_length(lines) + 1);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *plain = g_regex_replace_literal(colour, lines[i], -1, 0, "", 0, NULL);
        printed[i] = g_strstrip(g_utf8_normalize(plain, -1, G_NORMALIZE_NFKC));
    }
    return printed;
}

static char **load(const char *path, struct rows *rows, GError **error)
{
    g_ptr_array_add(rows->files_read, g_strdup(path));
    return text_read_lines(path, MOST_BYTES, error);
}

char **input_load(const char *path, struct rows *rows, GError **error)
{
    g_auto(GStrv) lines = load(path, rows, error);
    return lines ? as_printed(lines) : NULL;
}

char **input_match(const char *pattern, const char *line)
{
    static GHashTable *compiled;
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (char *)pattern, g_regex_new(pattern, 0, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(g_hash_table_lookup(compiled, pattern), line, 0, &match)
               ? g_match_info_fetch_all(match)
               : NULL;
}

bool input_matches(const char *pattern, const char *line)
{
    g_auto(GStrv) groups = input_match(pattern, line);
    return groups != NULL;
}

bool input_phase_set_holds(const char *set, const char *name)
{
    size_t length = strcspn(set, ":");
    return set[length] && strncmp(set, name, length) == 0 && strchr("-:", name[length]);
}

bool input_read_benchmarks(const struct input *input, struct rows *rows, GError **error)
{
    return input_read_osu(input, rows, error) && input_read_imb(input, rows, error) &&
           input_read_ior(input, rows, error) && input_read_ior_json(input, rows, error) &&
           input_read_mdtest(input, rows, error);
}

static bool read_file(struct input input, struct rows *rows, GError **error)
{
    g_auto(GStrv) lines = input.lines = load(input.path, rows, error);
    if (!lines)
        return false;
    g_auto(GStrv) printed_lines = as_printed(lines);
    struct input printed = input;
    printed.lines = printed_lines;
    unsigned rows_before = rows->rows->len;
    bool is_done;
    if (!input_read_io500(&printed, rows, &is_done, error))
        return false;
    if (is_done)
        return true;
    return input_read_table(&input, rows, error) && input_read_benchmarks(&printed, rows, error) &&
           (rows->rows->len > rows_before ||
            error_set(error,
                      "%s has no measurements that can be used. Give the output of the probe, OSU, "
                      "IMB-MPI1, IOR, mdtest or IO500, or a CSV with the columns ranks, command "
                      "and seconds",
                      input.path));
}

bool input_read(struct input input, struct rows *rows, GError **error)
{
    if (!g_file_test(input.path, G_FILE_TEST_IS_DIR))
        return read_file(input, rows, error);
    g_autofree char *results = input_find_io500_results(input.path);
    if (!results)
        return error_set(error,
                         "%s is a folder, and has no result.txt or result_summary.txt of IO500",
                         input.path);
    input.path = results;
    return read_file(input, rows, error);
}
