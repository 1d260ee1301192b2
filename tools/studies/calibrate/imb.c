/* The text that the Intel MPI Benchmarks print. Each row of IMB-MPI1 becomes the probe's case for
 * that work, on the ranks that took part. The others only wait. */
#include "base/message.h"
#include "studies/calibrate/imb_command.h"
#include "studies/calibrate/input.h"

#include <string.h>

enum family { PAIR, CHAIN, BARRIER, COLLECTIVE, REDUCTION };

static const struct benchmark {
    const char *name; /* the probe's test is this in lower case */
    enum family family;
    bool rooted;
} benchmarks[] = {{"PingPong", PAIR, false},
                  {"PingPing", PAIR, false},
                  {"Sendrecv", CHAIN, false},
                  {"Exchange", CHAIN, false},
                  {"Barrier", BARRIER, false},
                  {"Bcast", COLLECTIVE, true},
                  {"Gather", COLLECTIVE, true},
                  {"Gatherv", COLLECTIVE, true},
                  {"Scatter", COLLECTIVE, true},
                  {"Scatterv", COLLECTIVE, true},
                  {"Allgather", COLLECTIVE, false},
                  {"Allgatherv", COLLECTIVE, false},
                  {"Alltoall", COLLECTIVE, false},
                  {"Alltoallv", COLLECTIVE, false},
                  {"Reduce", REDUCTION, true},
                  {"Allreduce", REDUCTION, false},
                  {"Reduce_scatter", REDUCTION, false},
                  {"Reduce_scatter_block", REDUCTION, false}};

/* The results of one benchmark on one number of ranks. */
struct table {
    const struct benchmark *benchmark; /* NULL if its rows are passed over */
    int ranks;
    bool lists_ranks; /* as with -map */
    int listed, last_listed;
    bool reordered;
    int columns, size_column, calls_column, time_column;
};

struct reader {
    const char *path;
    struct job_layout job;
    enum { BEFORE_TITLE, IN_MPI1, IN_OTHER_PART } part;
    struct imb_command command;
    enum { NO_COMMAND, IN_COMMAND, AFTER_COMMAND } stage;
    GString *command_text;
    const char *type; /* of reductions, as a variant */
    struct table table;
};

/* The first group of the pattern, which the caller frees, or NULL. */
static char *find(const char *pattern, const char *line)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static void pass_over(struct reader *reader, const char *what, const char *reason)
{
    rows_leave_out(reader->path, what, reason);
    reader->table.benchmark = NULL;
}

static void read_title(struct reader *reader, const char *title)
{
    g_autofree char *part = find("^[^,]*,?([^,]*)", title);
    bool is_mpi1 = g_str_has_prefix(g_strstrip(part), "MPI-1 part");
    reader->part = is_mpi1 ? IN_MPI1 : IN_OTHER_PART;
    reader->command = imb_command_usual(title);
    reader->stage = NO_COMMAND;
    reader->type = "+float";
    reader->table = (struct table){0};
    g_autofree char *what = g_strdup_printf("IMB's \"%s\"", part);
    if (!is_mpi1)
        pass_over(reader, what, "only IMB-MPI1 is modelled");
}

/* Older releases wrap the command over several lines. */
static bool read_command(struct reader *reader, const char *line, GError **error)
{
    if (!g_regex_match_simple("^#\\s*(Minimum message|Message lengths|MPI_Datatype|List of Bench)",
                              line, 0, 0)) {
        g_string_append_printf(reader->command_text, " %s", line + 1);
        return true;
    }
    reader->stage = AFTER_COMMAND;
    return imb_command_read(&reader->command, reader->command_text->str, error);
}

static bool read_type(struct reader *reader, const char *name, GError **error)
{
    static const char *const variants[] = {"+char", "+int", "+float", "+double"};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        if (g_ascii_strcasecmp(name, variants[i] + 1) == 0) {
            reader->type = variants[i];
            return true;
        }
    return error_set(error, "reductions of MPI_%s cannot be used; run with -red_data_type float",
                     name);
}

static bool open_table(struct reader *reader, const char *name, GError **error)
{
    if (reader->part == BEFORE_TITLE ||
        (reader->command.prints_itself && reader->stage != AFTER_COMMAND))
        return error_set(error, "give IMB's whole output, with its title and calling sequence: "
                                "they say how the calls were timed");
    /* A receive costs the same whether or not it names its source. */
    g_autofree char *plain = find("^(.*?)(SpecificSource|AnySource)?$", name);
    reader->table = (struct table){0};
    for (size_t i = 0; i < G_N_ELEMENTS(benchmarks); i++)
        if (g_ascii_strcasecmp(plain, benchmarks[i].name) == 0)
            reader->table.benchmark = &benchmarks[i];
    if (!reader->table.benchmark)
        pass_over(reader, name,
                  g_str_has_prefix(name, "Multi-")
                      ? "groups that run at once, by -multi, are not modelled"
                      : "it is not modelled");
    return true;
}

static bool read_ranks(struct table *table, const char *number, const char *line, GError **error)
{
    gint64 ranks;
    if (!g_ascii_string_to_signed(number, 10, 1, G_MAXINT, &ranks, NULL))
        return error_set(error, "the number of processes is out of range");
    table->ranks = (int)ranks;
    table->lists_ranks = strstr(line, "rank order") != NULL;
    return true;
}

static void read_rank_order(struct table *table, const char *text)
{
    for (char *end;; text = end) {
        uint64_t rank = g_ascii_strtoull(text, &end, 10);
        if (end == text)
            return;
        table->last_listed = (int)MIN(rank, G_MAXINT - 1);
        table->reordered |= table->last_listed != table->listed++;
    }
}

static bool read_remark(struct reader *reader, const char *line, GError **error)
{
    g_autofree char *type = find("^#\\s*MPI_Datatype for reductions\\s*:\\s*MPI_(\\w+)", line);
    g_autofree char *name = find("^#\\s*Benchmarking\\s+(\\S+)$", line);
    g_autofree char *ranks = find("^#\\s*#processes\\s*=\\s*(\\d+)", line);
    if (name)
        return open_table(reader, name, error);
    if (reader->part == BEFORE_TITLE)
        return true;
    if (type)
        return read_type(reader, type, error);
    if (ranks)
        return read_ranks(&reader->table, ranks, line, error);
    if (reader->table.lists_ranks)
        read_rank_order(&reader->table, line + 1);
    if (strstr(line, "Calling sequence was")) {
        reader->stage = IN_COMMAND;
        g_string_truncate(reader->command_text, 0);
    }
    if (strstr(line, "All processes entering MPI_Finalize"))
        reader->table = (struct table){0};
    return true;
}

static int column_of(char **names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_str_equal(names[i], name))
            return i;
    return -1;
}

static bool read_columns(struct reader *reader, const char *line, GError **error)
{
    struct table *table = &reader->table;
    g_auto(GStrv) names = g_regex_split_simple("\\s+", line, 0, 0);
    table->columns = (int)g_strv_length(names);
    table->size_column = column_of(names, "#bytes");
    table->calls_column = column_of(names, "#repetitions");
    table->time_column = MAX(column_of(names, "t_avg[usec]"), column_of(names, "t[usec]"));
    table->lists_ranks = false;
    if (column_of(names, "defects") >= 0)
        return error_set(error, "this build of IMB times the checking of its data too");
    if (!table->ranks || table->time_column < 0 || table->calls_column < 0 ||
        (table->size_column < 0) != (table->benchmark->family == BARRIER))
        return error_set(error, "the head of the table is cut short, or is not as IMB prints it");
    if (table->ranks == 1)
        pass_over(reader, "a table of 1 process", "it sends nothing");
    else if (table->reordered && table->benchmark->family != PAIR)
        pass_over(reader, table->benchmark->name,
                  "-map is modelled only for PingPong and PingPing");
    return true;
}

static char *variant_of(const struct reader *reader)
{
    const struct benchmark *benchmark = reader->table.benchmark;
    bool is_collective = benchmark->family == COLLECTIVE || benchmark->family == REDUCTION;
    g_autofree char *words =
        g_strconcat(is_collective && reader->command.sync ? "+apart" : "",
                    benchmark->rooted && reader->command.root_shift ? "+rotate" : "",
                    benchmark->family == REDUCTION ? reader->type : "", NULL);
    return g_strdup(*words ? words + 1 : "plain");
}

/* What the probe calls `bytes` is a reduction's whole vector. */
static double bytes_of(const struct reader *reader, double size)
{
    const char *name = reader->table.benchmark->name;
    bool is_part = g_str_equal(name, "Reduce_scatter_block") ||
                   (g_str_equal(name, "Reduce_scatter") && !reader->command.scatters_the_size);
    return is_part ? size * reader->table.ranks : size;
}

static bool add_row(struct reader *reader, char **cells, const char *where, struct rows *rows,
                    GError **error)
{
    const struct table *table = &reader->table;
    enum family family = table->benchmark->family;
    double size = family == BARRIER ? 0 : g_ascii_strtod(cells[table->size_column], NULL);
    double calls = g_ascii_strtod(cells[table->calls_column], NULL), bytes = bytes_of(reader, size);
    if (bytes > G_MAXINT) {
        message_warn_once("%s: vectors of 2 GiB or more are left out", reader->path);
        return true;
    }
    g_autofree char *test = g_ascii_strdown(table->benchmark->name, -1),
                    *variant = variant_of(reader);
    struct row row = {.seconds = g_ascii_strtod(cells[table->time_column], NULL) * 1e-6,
                      .fitted = true};
    struct probe_case probe = {
        .test = test,
        .variant = variant,
        .ranks = table->reordered ? table->last_listed + 1 : table->ranks,
        .peer = table->reordered ? table->last_listed : 1,
        .bytes = (int)bytes,
        .count = family == PAIR || family == BARRIER ? 1 : (int)CLAMP(calls, 1, G_MAXINT)};
    return rows_moves_nothing(&probe) ||
           (job_layout_place(&reader->job, probe.ranks, &probe.ranks_per_node, error) &&
            rows_add_probe(rows, &row, (char *[]){NULL}, &probe, where, error));
}

static bool read_row(struct reader *reader, const char *line, const char *where, struct rows *rows,
                     GError **error)
{
    g_autofree char *failure = find("\\s(time-out|out-of-mem|int-overflow)", line);
    if (failure) {
        message_warn_once("%s: the sizes of %s that end in \"%s\" have no time, and are left out",
                          reader->path, reader->table.benchmark->name, failure);
        return true;
    }
    g_auto(GStrv) cells = g_regex_split_simple("\\s+", line, 0, 0);
    if ((int)g_strv_length(cells) != reader->table.columns ||
        !g_regex_match_simple("^\\d+(\\s+\\d+)*(\\s+\\d+\\.\\d\\d+)+$", line, 0, 0))
        return error_set(error, "the row is cut short, or is not as IMB prints it");
    return add_row(reader, cells, where, rows, error);
}

static bool read_line(struct reader *reader, const char *line, const char *where, struct rows *rows,
                      GError **error)
{
    g_autofree char *title =
        *line == '#'
            ? find("^#\\s*(?:Intel\\s*(?:\\(R\\)|\\x{ae})|PALLAS)\\s+MPI Benchmark(.*)", line)
            : NULL;
    if (title) {
        read_title(reader, title);
        return true;
    }
    if (job_layout_is_remark(line))
        return job_layout_read_remark(&reader->job, line, error);
    if (reader->part == IN_OTHER_PART)
        return true;
    if (reader->stage == IN_COMMAND)
        return *line != '#' || read_command(reader, line, error);
    if (reader->table.benchmark && strstr(line, "#repetitions"))
        return read_columns(reader, line, error);
    if (*line == '#')
        return read_remark(reader, line, error);
    return !reader->table.benchmark || !g_regex_match_simple("^\\d+(\\s|$)", line, 0, 0) ||
           read_row(reader, line, where, rows, error);
}

bool input_read_imb(const struct input *input, struct rows *rows, GError **error)
{
    g_autoptr(GString) command_text = g_string_new("");
    struct reader reader = {.path = input->path, .job = input->job, .command_text = command_text};
    for (int i = 0; input->lines[i]; i++) {
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        if (!read_line(&reader, input->lines[i], where, rows, error))
            return error_prefix(error, "%s: ", where);
    }
    return true;
}
