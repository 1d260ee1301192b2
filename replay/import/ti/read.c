/* The files of a time-independent trace, and the fields of their lines. */
#include "base/simtime.h"
#include "replay/import/ti/ti.h"

#include <math.h>
#include <string.h>

#define LARGEST_COUNT (INT64_C(1) << 56)

/* By SMPI's numbers for its predefined types. */
/* clang-format off */
static const unsigned char type_sizes[] = {
    8, 4, 1, 2, 8, 4, 1, 8, 1, 1,
    2, 4, 8, 8, 16, 4, 1, 1, 2, 4,
    8, 1, 2, 4, 8, 8, 16, 32, 8, 8,
    8, 16, 16, 8, 8, 8, 16, 16, 4, 4,
    8, 16, 8, 16, 32, 1, 2, 4, 8, 16,
    32, 1, 8, 16, 32, 0, 0, 1, 8, 8};
/* clang-format on */

static double real_at(struct ti *ti, int field)
{
    if (*ti->error)
        return 0;
    if (field >= ti->field_count) {
        error_set(ti->error, "%s needs at least %d fields, and has %d", ti->fields[-1], field + 1,
                  ti->field_count);
        return 0;
    }
    char *end;
    double value = g_ascii_strtod(ti->fields[field], &end);
    if (!*end && fabs(value) < 0x1p62)
        return value;
    error_set(ti->error, "\"%s\" is not a number, or is too large", ti->fields[field]);
    return 0;
}

int64_t ti_number(struct ti *ti, int field)
{
    return llround(real_at(ti, field));
}

int64_t ti_optional(struct ti *ti, int field)
{
    return field < ti->field_count ? ti_number(ti, field) : 0;
}

bool ti_is_derived(struct ti *ti, int field)
{
    return ti_optional(ti, field) < 0;
}

int ti_type_size(struct ti *ti, int field)
{
    int64_t type = ti_optional(ti, field);
    if (type < 0)
        import_omit(ti->import, "SMPI wrote no sizes of derived types: each counts as one byte, "
                                "unless its collective has a predefined type elsewhere");
    if (field >= ti->field_count || type < 0)
        return type < 0 ? 1 : ti->rank->default_size;
    if (type < (int64_t)sizeof type_sizes)
        return type_sizes[type];
    error_set(ti->error, "SMPI has no datatype %s", ti->fields[field]);
    return 0;
}

int64_t ti_bytes(struct ti *ti, int count_field, int type_field)
{
    int64_t count = ti_number(ti, count_field);
    if (count >= 0 && count < LARGEST_COUNT)
        return count * ti_type_size(ti, type_field);
    error_set(ti->error, "the count %s is out of range", ti->fields[count_field]);
    return 0;
}

int64_t ti_room(struct ti *ti, int count_field, int type_field)
{
    bool unknown = ti_is_derived(ti, type_field) && ti_number(ti, count_field) > 0;
    return unknown ? TI_ANY_SIZE : ti_bytes(ti, count_field, type_field);
}

static void add_init(struct ti *ti, int call)
{
    (void)call;
    ti->rank->default_size = ti->field_count > 0 ? sizeof(double) : 1;
    ti->rank->awaits_finalize = true;
}

static void add_finalize(struct ti *ti, int call)
{
    ti->rank->awaits_finalize = false;
    ti_wait_all(ti, CALL_Waitall);
    ti_close_objects(ti);
    import_add(ti->import, call, NULL, 0);
}

static void add_burst(struct ti *ti, int op)
{
    ti->import->site = 0;
    if (op == TRACE_SLEEP)
        IMPORT(ti->import, op, NUMBER(time, time_from_seconds(MAX(real_at(ti, 0), -1))));
    else
        IMPORT(ti->import, op, NUMBER(flops, ti_number(ti, 0)));
}

static void set_location(struct ti *ti, int call)
{
    (void)call;
    int64_t line = ti_number(ti, 1);
    if (*ti->error)
        return;
    import_set_line(ti->import, ti->fields[0], line);
    ti->rank->site = ti->import->site;
    ti->rank->located = true;
}

static void skip_communicator(struct ti *ti, int changes_ranks)
{
    if (changes_ranks)
        import_assume(ti->import, "the format has no communicators: all calls use MPI_COMM_WORLD");
}

static const struct ti_action own_actions[] = {{"init", add_init, 0},
                                               {"finalize", add_finalize, CALL_Finalize},
                                               {"compute", add_burst, TRACE_COMPUTE},
                                               {"sleep", add_burst, TRACE_SLEEP},
                                               {"location", set_location, 0},
                                               {"comm_size", skip_communicator, false},
                                               {"comm_split", skip_communicator, true},
                                               {"comm_dup", skip_communicator, true},
                                               {0}};

static const struct ti_action *find_in(const struct ti_action *table, const char *name)
{
    while (table->name && g_ascii_strcasecmp(table->name, name) != 0)
        table++;
    return table->name ? table : NULL;
}

static void survey_line(struct ti *ti, const char *name)
{
    static const char *const old_names[] = {"Isend",     "Irecv",      "waitAll",       "allReduce",
                                            "allToAll",  "allToAllV",  "gatherV",       "scatterV",
                                            "allGather", "allGatherV", "reduceScatter", NULL};
    bool blocking = g_str_equal(name, "send") || g_str_equal(name, "recv");
    bool completing = g_str_equal(name, "wait") || g_str_equal(name, "test");
    ti->old |= g_strv_contains(old_names, name) || (blocking && ti->field_count == 2) ||
               (completing && ti->field_count == 0);
    ti_survey_collective(ti, find_in(ti_collective_actions, name));
    if (g_ascii_strcasecmp(name, "init") == 0)
        add_init(ti, 0);
    else if (g_str_equal(name, "IO"))
        ti_add_io(ti, true);
    else if (g_ascii_isupper(*name))
        ti_survey_rma(ti, find_in(ti_rma_actions, name));
}

static void add_line(struct ti *ti, const char *name)
{
    const struct ti_action *const tables[] = {own_actions, ti_message_actions,
                                              ti_collective_actions, ti_rma_actions};
    const struct ti_action *action = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tables) && !action; i++)
        action = find_in(tables[i], name);
    if (!ti->rank->started)
        ti_open_objects(ti);
    ti->rank->started = true;
    if (action)
        action->add(ti, action->call);
    else if (g_str_equal(name, "IO"))
        ti_add_io(ti, false);
    else
        error_set(ti->error, "SMPI's traces have no action \"%s\"", name);
}

static void read_line(struct ti *ti, line_reader *lines, bool survey)
{
    int count = (int)lines_split(lines);
    char **words = (char **)lines->words->pdata;
    int64_t index;
    if (count < 2 || !lines_parse_integer(words[0], &index) || index < 0 ||
        index >= (survey ? TRACE_MOST_RANKS : (int64_t)ti->ranks->len)) {
        error_set(ti->error, "expected a rank below %d and an action, as in \"0 barrier\"",
                  TRACE_MOST_RANKS);
        return;
    }
    if (index >= ti->ranks->len)
        g_array_set_size(ti->ranks, (unsigned)index + 1);
    ti->import->rank = ti->index = (int)index;
    ti->rank = &g_array_index(ti->ranks, struct ti_rank, index);
    ti->rank->default_size = MAX(ti->rank->default_size, 1);
    ti->fields = words + 2;
    ti->field_count = count - 2;
    if (survey) {
        survey_line(ti, words[1]);
        return;
    }
    ti->import->site = ti->rank->site;
    if (!ti->rank->located && !g_str_equal(words[1], "compute"))
        import_set_line(ti->import, lines->path, lines->number);
    add_line(ti, words[1]);
}

static bool read_files(struct ti *ti, const GPtrArray *paths, bool survey)
{
    for (unsigned i = 0; i < paths->len && !*ti->error; i++) {
        g_autoptr(line_reader) lines = lines_open(paths->pdata[i], ti->error);
        while (lines && lines_next(lines, ti->error)) {
            read_line(ti, lines, survey);
            if (*ti->error)
                return lines_blame(lines, ti->error);
        }
    }
    return !*ti->error;
}

/* SMPI looks from the working folder. A trace that has moved is found beside its index. */
static char *find_listed(const char *index, const char *listed)
{
    g_autofree char *home = g_path_get_dirname(index), *folder = g_path_get_dirname(listed);
    g_autofree char *inner = g_path_get_basename(folder), *name = g_path_get_basename(listed);
    g_autofree char *beside = g_build_filename(home, listed, NULL);
    g_autofree char *moved = g_build_filename(home, inner, name, NULL);
    const char *const places[] = {listed, beside, moved};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (g_file_test(places[i], G_FILE_TEST_IS_REGULAR))
            return g_strdup(places[i]);
    return NULL;
}

static bool list_files(const char *path, GPtrArray *paths, GError **error)
{
    g_autoptr(line_reader) lines = lines_open(path, error);
    for (char *line; lines && (line = lines_next(lines, error));) {
        char *found = find_listed(path, line);
        size_t digits = strspn(line, "0123456789");
        if (!found && paths->len == 0 && digits > 0 && g_ascii_isspace(line[digits])) {
            g_ptr_array_add(paths, g_strdup(path));
            return true;
        }
        if (!found) {
            error_set(error, "there is no file \"%.200s\"%s", line,
                      paths->len ? ""
                                 : "\n  this was read as the index of an SMPI trace; a text trace "
                                   "starts with \"" TEXT_TRACE_WORD " 1\"");
            return lines_blame(lines, error);
        }
        g_ptr_array_add(paths, found);
    }
    return !*error;
}

static void clear_rank(void *item)
{
    struct ti_rank *rank = item;
    g_clear_pointer(&rank->pending, g_array_unref);
    g_clear_pointer(&rank->locked, g_array_unref);
}

static void warn_if_cut_short(struct ti *ti)
{
    unsigned rank = 0;
    while (rank < ti->ranks->len && !g_array_index(ti->ranks, struct ti_rank, rank).awaits_finalize)
        rank++;
    if (rank < ti->ranks->len)
        import_omit(ti->import,
                    "rank %u has an init and no finalize, so the trace may be incomplete", rank);
}

bool import_ti(struct import *import, const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) ranks = g_array_new(FALSE, TRUE, sizeof(struct ti_rank));
    g_array_set_clear_func(ranks, clear_rank);
    g_autoptr(GArray) blocks = g_array_new(FALSE, TRUE, sizeof(int64_t));
    struct ti ti = {.import = import, .ranks = ranks, .largest_blocks = blocks, .error = error};
    if (!list_files(path, paths, error) || !read_files(&ti, paths, true))
        return false;
    if (paths->len > 1 && ranks->len != paths->len)
        return error_set(error, "%s lists %u files, and they hold %u ranks", path, paths->len,
                         ranks->len);
    ti_lay_out_file(&ti);
    for (unsigned i = 0; i < ranks->len; i++)
        g_array_index(ranks, struct ti_rank, i).even_collectives = 0;
    import->ranks = (int)ranks->len;
    if (!read_files(&ti, paths, false))
        return false;
    warn_if_cut_short(&ti);
    return true;
}
