/* The text that IOR 3.2 and later print. */
#include "studies/calibrate/input.h"
#include "studies/calibrate/ior_run.h"

#include <math.h>
#include <string.h>

/* The fields of a result: access, bw(MiB/s), perhaps IOPS and latency, and then these, counted from
 * the end: block(KiB), xfer(KiB), open(s), wr/rd(s), close(s), total(s), iter. */
enum { BLOCK_FROM_END = 7, TRANSFER_FROM_END = 6, MOVING_FROM_END = 4, TOTAL_FROM_END = 2 };
enum { LEAST_FIELDS = 9 };

/* A result's size is rounded, to whole KiB if it is large, and the command's is exact. */
static double bytes_of(const char *kibibytes, int64_t commanded)
{
    double printed = g_ascii_strtod(kibibytes, NULL) * 1024;
    double rounding = strchr(kibibytes, '.') ? 1024 / 200.0 : 1024 / 2.0;
    return commanded > 0 && fabs(printed - (double)commanded) <= rounding ? (double)commanded
                                                                          : printed;
}

static bool read_result(struct ior_run *run, int columns, const char *line, const char *where,
                        struct rows *rows, GError **error)
{
    g_auto(GStrv) fields = g_regex_split_simple("\\s+", line, 0, 0);
    char **end = fields + g_strv_length(fields);
    if (end - fields < LEAST_FIELDS || end - fields != columns ||
        !g_regex_match_simple("^\\w+(\\s+([\\d.]+|-|inf))+$", line, 0, 0))
        return error_set(error, "the result is cut short, or is not as IOR prints it");
    struct ior_result result = {.is_read = g_str_equal(fields[0], "read"),
                                .is_first = g_str_equal(end[-1], "0"),
                                .block = bytes_of(end[-BLOCK_FROM_END], run->command.block),
                                .transfer =
                                    bytes_of(end[-TRANSFER_FROM_END], run->command.transfer),
                                .bytes_per_second = g_ascii_strtod(fields[1], NULL) * (1 << 20),
                                .seconds = g_ascii_strtod(end[-TOTAL_FROM_END], NULL),
                                .moving_seconds = g_ascii_strtod(end[-MOVING_FROM_END], NULL)};
    return ior_run_add_result(run, &result, where, rows, error);
}

/* `columns` are those of the table of results, or 0 outside it. */
static void read_other_line(struct ior_run *run, int *columns, const char *line)
{
    if (g_str_has_prefix(line, "IOR-"))
        ior_run_begin(run, line + strlen("IOR-"));
    ior_run_read_remark(run, line);
    if (g_str_has_prefix(line, "access") && strstr(line, "bw(MiB/s)")) {
        g_auto(GStrv) names = g_regex_split_simple("\\s+", line, 0, 0);
        *columns = (int)g_strv_length(names);
    } else if (g_str_has_prefix(line, "Summary of all tests") || g_str_has_prefix(line, "Max ") ||
               g_str_has_prefix(line, "Operation ")) {
        *columns = 0;
    } else if (strchr(line, ':')) {
        g_auto(GStrv) parts = g_strsplit(line, ":", 2);
        ior_run_set_option(run, g_strstrip(parts[0]), g_strstrip(parts[1]));
    }
}

bool input_read_ior(const struct input *input, struct rows *rows, GError **error)
{
    g_auto(ior_run) run = ior_run_new(input->row_options);
    int columns = 0;
    for (int i = 0; input->lines[i]; i++) {
        const char *line = input->lines[i];
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        if (g_str_has_prefix(line, "access,bw(MiB/s)"))
            return error_set(
                error, "%s: IOR's CSV does not say what was run; give its text or JSON", where);
        bool is_result = columns && input_matches("^(write|read)\\s+\\d", line);
        if (is_result && !read_result(&run, columns, line, where, rows, error))
            return error_prefix(error, "%s: ", where);
        if (!is_result && *line)
            read_other_line(&run, &columns, line);
    }
    return true;
}
