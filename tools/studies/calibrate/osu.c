/* The text that the OSU micro-benchmarks print. Each row becomes the probe's case for that work. */
#include "base/message.h"
#include "studies/calibrate/input.h"

#include <string.h>

/* The operations under way in a bandwidth test, which OSU does not print. */
enum { WINDOW = 64, ONE_SIDED_WINDOW_BEFORE_5_4 = 32 };

#define WINDOW_REMARK "# Window size:"
#define ROOT_REMARK "# Root:"

/* A collective's calls are all alike, so their number, which is not always printed, hardly matters.
 */
enum { USUAL_CALLS = 1000 };

enum family { TWO_SIDED, ONE_SIDED, COLLECTIVE, BARRIER };

static const struct benchmark {
    const char *title;
    const char *test;
    enum family family;
    bool bandwidth;
    const char *type; /* where its type matters: the variant if none is printed */
} benchmarks[] = {
    {"MPI Latency Test", "pingpong", TWO_SIDED, false, NULL},
    {"MPI Bandwidth Test", "stream", TWO_SIDED, true, NULL},
    {"MPI_Put Latency Test", "put", ONE_SIDED, false, NULL},
    {"MPI_Get Latency Test", "get", ONE_SIDED, false, NULL},
    {"MPI_Put Bandwidth Test", "put", ONE_SIDED, true, NULL},
    {"MPI_Get Bandwidth Test", "get", ONE_SIDED, true, NULL},
    {"MPI_Accumulate Latency Test", "accumulate", ONE_SIDED, false, "+char"},
    {"MPI_Fetch_and_op Latency Test", "fetch_op", ONE_SIDED, false, ""},
    {"MPI_Compare_and_swap Latency Test", "compare_swap", ONE_SIDED, false, ""},
    {"MPI Barrier Latency Test", "barrier", BARRIER, false, NULL},
    {"MPI Broadcast Latency Test", "bcast", COLLECTIVE, false, NULL},
    {"MPI Gather Latency Test", "gather", COLLECTIVE, false, NULL},
    {"MPI Gatherv Latency Test", "gatherv", COLLECTIVE, false, NULL},
    {"MPI Scatter Latency Test", "scatter", COLLECTIVE, false, NULL},
    {"MPI Scatterv Latency Test", "scatterv", COLLECTIVE, false, NULL},
    {"MPI Allgather Latency Test", "allgather", COLLECTIVE, false, NULL},
    {"MPI Allgatherv Latency Test", "allgatherv", COLLECTIVE, false, NULL},
    {"MPI All-to-All Personalized Exchange Latency Test", "alltoall", COLLECTIVE, false, NULL},
    {"MPI All-to-Allv Personalized Exchange Latency Test", "alltoallv", COLLECTIVE, false, NULL},
    {"MPI Reduce Latency Test", "reduce", COLLECTIVE, false, "+float"},
    {"MPI Allreduce Latency Test", "allreduce", COLLECTIVE, false, "+float"},
    {"MPI Reduce_scatter Latency Test", "reduce_scatter", COLLECTIVE, false, "+float"},
    {"MPI Reduce_scatter_block Latency Test", "reduce_scatter_block", COLLECTIVE, false, "+float"}};

static const struct {
    const char *name, *variant;
} types[] = {{"MPI_CHAR", "+char"},    {"MPI_SIGNED_CHAR", "+char"},
             {"MPI_INT", "+int"},      {"MPI_FLOAT", "+float"},
             {"MPI_LONG", ""},         {"MPI_LONG_LONG", ""},
             {"MPI_LONG_LONG_INT", ""}};

static const char *const usual_kinds[] = {
    [TWO_SIDED] = "plain", [ONE_SIDED] = "allocate", [COLLECTIVE] = "apart", [BARRIER] = "plain"};

struct section {
    const struct benchmark *benchmark;
    const char *kind, *type; /* the parts of the variant */
    int window;              /* 0 if it is not known */
};

/* `version` is what follows the title, as in " v5.3.2". */
static int usual_window(const struct benchmark *benchmark, const char *version)
{
    if (!benchmark->bandwidth)
        return 1;
    if (benchmark->family == TWO_SIDED)
        return WINDOW;
    if (!*version)
        return 0;
    char *end;
    uint64_t major = g_ascii_strtoull(version + strlen(" v"), &end, 10);
    uint64_t minor = *end == '.' ? g_ascii_strtoull(end + 1, NULL, 10) : 0;
    return major < 5 || (major == 5 && minor < 4) ? ONE_SIDED_WINDOW_BEFORE_5_4 : WINDOW;
}

/* The whole title must match, since older and special tests only add words to it. */
static bool read_title(struct section *section, const char *title, GError **error)
{
    for (const struct benchmark *each = benchmarks; each < benchmarks + G_N_ELEMENTS(benchmarks);
         each++) {
        g_autofree char *pattern = g_strdup_printf("^OSU %s( v\\d|$)", each->title);
        if (g_regex_match_simple(pattern, title, G_REGEX_CASELESS, 0)) {
            *section =
                (struct section){each, usual_kinds[each->family], each->type,
                                 usual_window(each, title + strlen("OSU ") + strlen(each->title))};
            return true;
        }
    }
    return error_set(error,
                     "\"%s\" cannot be used; these can: osu_latency, osu_bw, osu_put_latency, "
                     "osu_get_latency, osu_put_bw, osu_get_bw, osu_acc_latency, osu_fop_latency, "
                     "osu_cas_latency, and the blocking collectives but osu_alltoallw",
                     title);
}

static bool read_type(struct section *section, const char *text, GError **error)
{
    g_autofree char *name = g_strstrip(g_strndup(text, strcspn(text, ".")));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(name, types[i].name)) {
            section->type = types[i].variant;
            return true;
        }
    return error_set(
        error, "the datatype \"%s\" cannot be used; run with -T mpi_char, mpi_int or mpi_float",
        name);
}

static bool read_window(struct section *section, const char *text, GError **error)
{
    gint64 window;
    if (!section->benchmark->bandwidth)
        return error_set(error, "only a bandwidth test has a window size");
    if (!g_ascii_string_to_signed(text + strspn(text, " \t"), 10, 1, G_MAXINT, &window, NULL))
        return error_set(error, "the window size must be a whole number above 0");
    section->window = (int)window;
    return true;
}

static bool read_root(struct section *section, const char *text, GError **error)
{
    if (!g_regex_match_simple("^(reduce|gatherv?|scatterv?)$", section->benchmark->test, 0, 0))
        return error_set(error, "this test has no option -k that chooses a root");
    if (!g_regex_match_simple("^\\s*rotate$", text, G_REGEX_CASELESS, 0))
        return error_set(error, "the root is rank 0, or else \"" ROOT_REMARK " rotate\"");
    section->kind = "apart+rotate";
    return true;
}

static bool check_columns(const struct benchmark *benchmark, const char *line, GError **error)
{
    if (strstr(line, "Transmit Size"))
        return error_set(error, "derived datatypes cannot be used; run the benchmark without -D");
    if (strstr(line, "Validation") && benchmark->family == ONE_SIDED)
        return error_set(error, "a one-sided test times its validation too; run it without -c");
    const char *expected = benchmark->bandwidth ? "^# Size(\\s*$|\\s+(Bandwidth )?\\(?MB/s)"
                                                : "^# Size(\\s*$|\\s+(Avg )?Latency ?\\(us\\))";
    return g_regex_match_simple(expected, line, G_REGEX_CASELESS, 0) ||
           error_set(error, "the second column must be %s",
                     benchmark->bandwidth ? "Bandwidth (MB/s)" : "Latency (us)");
}

static bool read_remark(struct section *section, const char *line, GError **error)
{
    if (g_str_has_prefix(line, "# Window creation:") && !strstr(line, "allocate"))
        section->kind = strstr(line, "dynamic") ? "dynamic" : "create";
    if (g_str_has_prefix(line, "# Synchronization:") && !g_str_has_suffix(line, "MPI_Win_flush"))
        return error_set(error, "only MPI_Win_flush can be used; run the benchmark with -s flush");
    if (strstr(line, " on DEVICE") || strstr(line, " on MANAGED"))
        return error_set(error, "buffers on a device cannot be used");
    if (g_str_has_prefix(line, "# Datatype:") && section->benchmark->type)
        return read_type(section, line + strlen("# Datatype:"), error);
    if (g_ascii_strncasecmp(line, WINDOW_REMARK, strlen(WINDOW_REMARK)) == 0)
        return read_window(section, line + strlen(WINDOW_REMARK), error);
    if (g_ascii_strncasecmp(line, ROOT_REMARK, strlen(ROOT_REMARK)) == 0)
        return read_root(section, line + strlen(ROOT_REMARK), error);
    return !g_str_has_prefix(line, "# Size") || check_columns(section->benchmark, line, error);
}

static bool place(const struct job_layout *job, const struct section *section,
                  struct probe_case *probe, GError **error)
{
    enum family family = section->benchmark->family;
    if (family == TWO_SIDED || family == ONE_SIDED) {
        probe->ranks = 2;
        probe->count = section->window ? section->window : WINDOW;
        return job_layout_place_pair(job, &probe->ranks_per_node, error);
    }
    probe->count = family == COLLECTIVE ? USUAL_CALLS : 1;
    return job_layout_count_ranks(job, 2, &probe->ranks, error) &&
           job_layout_place(job, probe->ranks, &probe->ranks_per_node, error);
}

static bool read_row(const struct job_layout *job, const struct section *section, const char *line,
                     const char *where, struct rows *rows, GError **error)
{
    char *after_size = (char *)line, *end;
    bool has_size = section->benchmark->family != BARRIER;
    uint64_t bytes = has_size ? g_ascii_strtoull(line, &after_size, 10) : 0;
    double value = g_ascii_strtod(after_size, &end);
    if (end == after_size || (*end && !g_ascii_isspace(*end)) || bytes > G_MAXINT)
        return error_set(error, "expected %sa number, not \"%s\"",
                         has_size ? "a size below 2 GiB and " : "", line);
    if (g_regex_match_simple("\\bfail", end, G_REGEX_CASELESS, 0))
        return error_set(error, "this row failed its validation");
    bool bandwidth = section->benchmark->bandwidth;
    g_autofree char *variant = g_strconcat(section->kind, section->type, NULL);
    struct row row = {.seconds = (bandwidth ? (double)bytes / value : value) * 1e-6,
                      .fitted = true};
    struct probe_case probe = {
        .test = section->benchmark->test, .variant = variant, .peer = 1, .bytes = (int)bytes};
    return place(job, section, &probe, error) &&
           (rows_moves_nothing(&probe) ||
            rows_add_probe(rows, &row, (char *[]){NULL}, &probe, where, error));
}

static bool is_row(const struct section *section, const char *line)
{
    return section->benchmark &&
           g_regex_match_simple(section->benchmark->family == BARRIER ? "^\\d+[.,]\\d+(\\s|$)"
                                                                      : "^\\d+(\\s|$)",
                                line, 0, 0);
}

bool input_read_osu(const struct input *input, struct rows *rows, GError **error)
{
    struct section section = {0};
    struct job_layout job = input->job;
    for (int i = 0; input->lines[i]; i++) {
        const char *line = input->lines[i];
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        bool read = true;
        if (job_layout_is_remark(line))
            read = job_layout_read_remark(&job, line, error);
        else if (g_str_has_prefix(line, "# OSU ") || g_str_has_prefix(line, "# OMB"))
            read = read_title(&section, line + 2, error);
        else if (section.benchmark && *line == '#')
            read = read_remark(&section, line, error);
        else if (is_row(&section, line))
            read = read_row(&job, &section, line, where, rows, error);
        if (!read)
            return error_prefix(error, "%s: ", where);
        if (is_row(&section, line) && !section.window)
            message_warn_once("%s: the title has no version, so the window is taken to be %d; for "
                              "OSU before 5.4, add the line \"" WINDOW_REMARK " %d\" below it",
                              input->path, WINDOW, ONE_SIDED_WINDOW_BEFORE_5_4);
    }
    return true;
}
