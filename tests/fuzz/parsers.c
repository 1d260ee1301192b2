#include "fuzz/parsers.h"

#include "models/network/piecewise.h"
#include "models/storage/layout_plan.h"
#include "mpi/io/hints.h"
#include "platform/document.h"
#include "platform/placement.h"
#include "replay/import/source.h"
#include "studies/calibrate/input.h"
#include "studies/calibrate/io500_config.h"
#include "studies/calibrate/ior_run.h"
#include "studies/calibrate/mdtest_run.h"
#include "studies/sweep/axis.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_RANKS_READ = 64 };

static char *contents_of(const char *path, size_t *size)
{
    char *text;
    if (!g_file_get_contents(path, &text, size, NULL))
        g_error("cannot read %s", path);
    return text;
}

static bool parse_units(const char *path, GError **error)
{
    g_autofree char *text = contents_of(path, NULL);
    double value;
    for (enum unit_kind kind = UNIT_NONE; kind <= UNIT_SPEED; kind++) {
        if (units_parse(text, kind, &value, kind == UNIT_SPEED ? error : NULL)) {
            g_assert_cmpfloat(value, >=, 0);
            g_assert_cmpstr(units_format(value, kind).text, !=, "");
            return true;
        }
    }
    return false;
}

static bool parse_piecewise(const char *path, GError **error)
{
    g_autofree char *text = contents_of(path, NULL);
    struct piecewise function;
    if (!piecewise_parse(text, UNIT_NONE, &function, NULL) &&
        !piecewise_parse(text, UNIT_TIME, &function, error))
        return false;
    g_assert_false(isnan(piecewise_at(&function, 4096)));
    return true;
}

static bool parse_sweep(const char *path, GError **error)
{
    g_autofree char *text = contents_of(path, NULL);
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func(axis_free);
    unsigned count;
    if (!axes_add(axes, text, error) || !axes_count_points(axes, &count, error))
        return false;
    g_free(axis_option(axes->pdata[0], axes_value(axes, count - 1, 0)));
    return true;
}

static bool parse_hints(const char *path, GError **error)
{
    /* The file is read again only when its name changes. */
    g_setenv("ROMIO_HINTS", "/dev/null", TRUE);
    hints_of_system(NULL);
    g_setenv("ROMIO_HINTS", path, TRUE);
    return hints_of_system(error) != NULL;
}

static bool parse_hints_variable(const char *path, GError **error)
{
    g_autofree char *text = contents_of(path, NULL);
    struct info *hints = hints_of_variable(text, "out/data.nc", error);
    if (!hints)
        return false;
    info_free(hints);
    return true;
}

static bool parse_layouts(const char *path, GError **error)
{
    static struct filesystem *lustre;
    if (!lustre) {
        struct settings settings;
        settings_init(&settings);
        lustre = filesystem_new(NULL, &fs_type_lustre, &settings, NULL);
    }
    g_autofree char *text = contents_of(path, NULL);
    g_autoptr(GPtrArray) requests = setstripe_parse_list(text, error);
    for (unsigned i = 0; requests && i < requests->len; i++) {
        const struct setstripe *request = requests->pdata[i];
        if (request->parts->len > 0 && !layout_plan_new(lustre, request, NULL, error))
            return false;
    }
    return requests != NULL;
}

static struct platform *load(struct platform_request request, GError **error)
{
    struct settings settings;
    settings_init(&settings);
    return platform_load(&request, &settings, error);
}

static bool parse_hostfile(const char *path, GError **error)
{
    static const char xml[] =
        "<platform version='4.1'><cluster id='c' prefix='h' suffix='' "
        "radical='0-3' core='2' speed='1Gf' bw='1GBps' lat='1us'/></platform>";
    static const struct platform *platform;
    if (!platform)
        platform = load((struct platform_request){.xml = xml}, NULL);
    struct placement_request request = {.ranks = 6, .hostfile = path};
    g_autoptr(GArray) places = placement_make(platform, &request, error);
    return places != NULL;
}

static bool parse_switches(const char *path, GError **error)
{
    static const char xml[] =
        "<platform version='4.1'><cluster id='c' prefix='h' suffix='' radical='0-15' speed='1Gf' "
        "bw='1GBps' lat='1us' topology='FAT_TREE' topo_parameters='2;4,4;1,2;1,1'/></platform>";
    static const struct platform *platform;
    if (!platform)
        platform = load((struct platform_request){.xml = xml}, NULL);
    g_autofree char *text = contents_of(path, NULL);
    g_autoptr(GArray) sites = platform_find_sites(platform, text, error);
    return sites != NULL;
}

/* SimGrid takes one platform in a process, so the linker puts this in place of its router. */
static const char passed_our_checks[] = "the rest is for SimGrid";
struct router *__wrap_simgrid_router_new(const struct platform *platform, xmlNode *root,
                                         GError **error)
{
    error_set(error, "%s", passed_our_checks);
    return NULL;
}

static bool parse_platform(const char *path, GError **error)
{
    if (!load((struct platform_request){.name = path}, error) &&
        !g_str_equal((*error)->message, passed_our_checks))
        return false;
    g_clear_error(error);
    return true;
}

/* Any format. What an importer writes goes through the reader too. */
static bool parse_trace(const char *path, GError **error)
{
    struct source source;
    if (!source_open(&source, path, error))
        return false;
    struct trace_record record = {0};
    for (int rank = 0; rank < MIN(trace_reader_ranks(source.reader), MOST_RANKS_READ); rank++)
        for (struct trace_cursor cursor = {.rank = rank};
             trace_reader_next(source.reader, &cursor, &record);)
            trace_record_is_miss(&record);
    trace_record_clear(&record);
    bool good = source_check(&source, error);
    source_close(&source);
    return good;
}

/* Checksums keep a fuzzer from a trace's records, so here they come bare, after the definition of
 * their operation and a zero byte. */
static bool parse_record(const char *path, GError **error)
{
    size_t size;
    g_autofree char *bytes = contents_of(path, &size);
    struct byte_cursor in = {(uint8_t *)bytes, (uint8_t *)bytes + size};
    struct trace_dictionary dictionary = {0};
    struct trace_record record = {0};
    int64_t clock = 0;
    bool good = trace_dictionary_add(&dictionary, text_get(&in));
    while (good && in.at < in.end)
        good = trace_record_decode(&in, &dictionary, &clock, &record);
    trace_record_clear(&record);
    free(dictionary.words);
    return good || error_set(error, "this is no record");
}

static bool parse_measurements(const char *path, GError **error)
{
    struct job_layout_options options = {.ranks = 2, .ranks_per_node = 1};
    struct rows rows = rows_new();
    return input_read((struct input){path, .job.options = &options}, &rows, error);
}

static bool parse_io500_config(const char *path, GError **error)
{
    static const char *const phases[] = {"ior-easy-write", "ior-hard-read", "mdtest-hard-stat"};
    struct rows rows = rows_new();
    g_auto(GStrv) lines = input_load(path, &rows, error);
    g_autoptr(GHashTable) config = io500_config_read(lines);
    struct job_rate rate = {
        .ranks = 4, .ranks_per_node = 2, .per_second = 1e9, .most_seconds = 300};
    for (size_t i = 0; lines && i < G_N_ELEMENTS(phases); i++) {
        g_autofree char *command = io500_config_command(config, phases[i]);
        if (!(*phases[i] == 'i' ? ior_run_add_rate : mdtest_run_add_rate)(command, rate, NULL, path,
                                                                          &rows, error))
            return false;
    }
    return lines != NULL;
}

const struct parser parsers[] = {
    {"units", parse_units},
    {"piecewise", parse_piecewise},
    {"sweep", parse_sweep},
    {"hints", parse_hints},
    {"hints_variable", parse_hints_variable},
    {"layouts", parse_layouts},
    {"switches", parse_switches},
    {"hostfile", parse_hostfile},
    {"platform", parse_platform},
    {"trace", parse_trace},
    {"record", parse_record},
    {"text", parse_trace},
    {"ti", parse_trace},
    {"dxt", parse_trace},
    {"measurements", parse_measurements},
    {"ior-json", parse_measurements},
    {"mdtest", parse_measurements},
    {"io500", parse_measurements},
    {"io500-config", parse_io500_config},
    {NULL},
};
