/* The text that the OSU micro-benchmarks print. Each row becomes the probe's case for that work. */
#include "calibrate/input.h"

#include <string.h>

enum { OSU_WINDOW = 64 }; /* operations under way in a bandwidth test */

static const struct benchmark {
    const char *title; /* a pattern */
    const char *test;
    bool one_sided, bandwidth;
} benchmarks[] = {{"MPI Latency Test", "pingpong", false, false},
                  {"MPI Bandwidth Test", "stream", false, true},
                  {"MPI_Put Latency Test", "put", true, false},
                  {"MPI_Get Latency Test", "get", true, false},
                  {"MPI_Put Bandwidth Test", "put", true, true},
                  {"MPI_Get Bandwidth Test", "get", true, true},
                  {"MPI_Accumulate Latency Test", "accumulate", true, false},
                  {"MPI_Fetch_and_op Latency Test", "fetch_op", true, false},
                  {"MPI_Compare_and_swap Latency Test", "compare_swap", true, false}};

struct section {
    const struct benchmark *benchmark;
    const char *variant;
};

static bool read_title(struct section *section, const char *title, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(benchmarks); i++)
        if (g_regex_match_simple(benchmarks[i].title, title, G_REGEX_CASELESS, 0)) {
            *section =
                (struct section){&benchmarks[i], benchmarks[i].one_sided ? "allocate" : "plain"};
            return true;
        }
    return error_set(error,
                     "\"%s\" cannot be used; these can: osu_latency, osu_bw, osu_put_latency, "
                     "osu_get_latency, osu_put_bw, osu_get_bw, osu_acc_latency, osu_fop_latency "
                     "and osu_cas_latency",
                     title);
}

static bool read_remark(struct section *section, const char *line, GError **error)
{
    if (g_str_has_prefix(line, "# Window creation:") && !strstr(line, "allocate"))
        section->variant = strstr(line, "dynamic") ? "dynamic" : "create";
    if (g_str_has_prefix(line, "# Synchronization:") && !g_str_has_suffix(line, "MPI_Win_flush"))
        return error_set(error, "only MPI_Win_flush can be used; run the benchmark with -s flush");
    return true;
}

static bool read_row(const struct input *input, const struct section *section, const char *line,
                     const char *where, struct rows *rows, GError **error)
{
    char *after_size, *end;
    uint64_t bytes = g_ascii_strtoull(line, &after_size, 10);
    double value = g_ascii_strtod(after_size, &end);
    if (end == after_size || (*end && !g_ascii_isspace(*end)) || bytes > G_MAXINT)
        return error_set(error, "expected a size below 2 GiB and a number, not \"%s\"", line);
    bool bandwidth = section->benchmark->bandwidth;
    struct row row = {.seconds = (bandwidth ? (double)bytes / value : value) * 1e-6,
                      .fitted = true};
    struct probe_case probe = {.test = section->benchmark->test,
                               .variant = section->variant,
                               .ranks = 2,
                               .ranks_per_node = input->within_node ? 2 : 1,
                               .peer = 1,
                               .bytes = (int)bytes,
                               .count = bandwidth ? OSU_WINDOW : 1};
    return rows_add_probe(rows, &row, (char *[]){NULL}, &probe, where, error);
}

bool input_read_osu(const struct input *input, struct rows *rows, GError **error)
{
    struct section section = {0};
    for (int i = 0; input->lines[i]; i++) {
        const char *line = input->lines[i];
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        bool read = true;
        if (g_str_has_prefix(line, "# OSU "))
            read = read_title(&section, line + 2, error);
        else if (section.benchmark && *line == '#')
            read = read_remark(&section, line, error);
        else if (section.benchmark && g_regex_match_simple("^\\d+(\\s|$)", line, 0, 0))
            read = read_row(input, &section, line, where, rows, error);
        if (!read)
            return error_prefix(error, "%s: ", where);
    }
    return true;
}
