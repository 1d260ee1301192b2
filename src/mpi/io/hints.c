#include "mpi/io/hints.h"

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "event/io.h"

#include <inttypes.h>

const struct hints hints_default = {
    .cb_buffer_size = 16 << 20,
    .ind_rd_buffer_size = 4 << 20,
    .ind_wr_buffer_size = 512 << 10,
    .synchronized_flush = HINT_DISABLE,
    .lustre_co_ratio = 1,
    .lustre_ds_in_coll = HINT_ENABLE,
    .lock_ahead_extents = 500,
    .cray_multiplier = 1,
    .cb_config_list = "*:1",
};

struct hint_row {
    const char *key;
    enum { SIZE, COUNT, EXTENTS, TOGGLE, FLAG, SWITCH, MODE, TEXT, FIXED, OUTPUT } type;
    size_t offset;
    bool may_be_zero; /* then 0 means unset, and is not shown */
    bool only_at_open;
    bool of_layout;    /* the file system acts on it, whatever the strategy */
    bool is_rare;      /* it is shown only under a strategy that obeys it */
    const char *fixed; /* the default of something that is not modelled */
};

#define AT(field) .offset = offsetof(struct hints, field)

static const struct hint_row rows[] = {
    {"cb_buffer_size", SIZE, AT(cb_buffer_size)},
    {"romio_cb_read", TOGGLE, AT(cb_read)},
    {"romio_cb_write", TOGGLE, AT(cb_write)},
    {"cb_nodes", COUNT, AT(cb_nodes), .may_be_zero = true, .only_at_open = true},
    {"romio_no_indep_rw", FLAG, AT(no_indep_rw)},
    {"romio_cb_pfr", FIXED, .fixed = "disable"},
    {"romio_cb_fr_types", FIXED, .fixed = "aar"},
    {"romio_cb_fr_alignment", FIXED, .fixed = "1"},
    {"romio_cb_ds_threshold", FIXED, .fixed = "0"},
    {"romio_cb_alltoall", FIXED, .fixed = "automatic"},
    {"ind_rd_buffer_size", SIZE, AT(ind_rd_buffer_size)},
    {"ind_wr_buffer_size", SIZE, AT(ind_wr_buffer_size)},
    {"romio_ds_read", TOGGLE, AT(ds_read)},
    {"romio_ds_write", TOGGLE, AT(ds_write)},
    {"romio_synchronized_flush", TOGGLE, AT(synchronized_flush)},
    {"cb_config_list", TEXT, AT(cb_config_list), .only_at_open = true},
    {"romio_min_fdomain_size", SIZE, AT(min_fdomain_size), .may_be_zero = true},
    {"striping_unit", SIZE, AT(striping_unit), .may_be_zero = true, .of_layout = true},
    {"striping_factor", COUNT, AT(striping_factor), .may_be_zero = true, .of_layout = true,
     .only_at_open = true},
    {"romio_lustre_co_ratio", COUNT, AT(lustre_co_ratio), .is_rare = true},
    {"romio_lustre_coll_threshold", SIZE, AT(lustre_coll_threshold), .may_be_zero = true,
     .is_rare = true},
    {"romio_lustre_ds_in_coll", TOGGLE, AT(lustre_ds_in_coll), .is_rare = true},
    {"romio_lustre_cb_lock_ahead_write", SWITCH, AT(lustre_lock_ahead), .only_at_open = true,
     .is_rare = true},
    {"romio_lustre_cb_lock_ahead_read", FIXED, .fixed = "0", .is_rare = true},
    {"romio_lustre_cb_lock_ahead_num_extents", EXTENTS, AT(lock_ahead_extents),
     .only_at_open = true, .is_rare = true},
    {"cray_cb_write_lock_mode", MODE, AT(cray_lock_mode), .only_at_open = true, .is_rare = true},
    {"cray_cb_lock_ahead_num_extents", EXTENTS, AT(lock_ahead_extents), .only_at_open = true,
     .is_rare = true},
    {"cray_cb_nodes_multiplier", COUNT, AT(cray_multiplier), .only_at_open = true, .is_rare = true},
    {"overstriping_factor", COUNT, AT(overstriping_factor), .may_be_zero = true,
     .only_at_open = true, .is_rare = true},
    {"cb_align", FIXED, .fixed = "2", .is_rare = true},
    {"aggregator_placement_stride", FIXED, .fixed = "-1", .is_rare = true},
    {"direct_io", FIXED, .fixed = "false", .is_rare = true},
    {"direct_read", FIXED, .fixed = "false", .is_rare = true},
    {"direct_write", FIXED, .fixed = "false", .is_rare = true},
    {.key = "romio_filesystem_type", .type = OUTPUT},
    {.key = "romio_aggregator_list", .type = OUTPUT},
};

static const char *const toggle_words[] = {
    [HINT_AUTOMATIC] = "automatic", [HINT_ENABLE] = "enable", [HINT_DISABLE] = "disable", NULL};
static const char *const flag_words[] = {"false", "true", NULL};

/* Lustre takes no more in one request. */
enum { MOST_EXTENTS = 1023 };

/* --hint, with sizes in plain bytes. */
static struct info *command_line;

static const struct hint_row *find_row(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (g_str_equal(rows[i].key, key))
            return &rows[i];
    return NULL;
}

static int64_t number_at(const struct hints *hints, const struct hint_row *row)
{
    return *(const int64_t *)((const char *)hints + row->offset);
}

static bool parse_word(const char *const *words, const char *text, int64_t *value)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], text) == 0) {
            *value = i;
            return true;
        }
    return false;
}

/* Returns what is wrong with the text, or NULL. */
static const char *parse_value(const struct hint_row *row, const char *text, struct hints *hints)
{
    int64_t *field = (int64_t *)((char *)hints + row->offset);
    int64_t least = !row->may_be_zero, most = row->type == SIZE ? INT64_C(1) << 50 : INT_MAX;
    switch (row->type) {
    case SIZE:
    case COUNT:
        /* As `lfs setstripe -c -1`, a count of -1 stands for as many as there are. */
        if (row->type == COUNT && row->may_be_zero && g_str_equal(text, "-1"))
            *field = most;
        else if (!g_ascii_string_to_signed(text, 10, least, most, field, NULL))
            return least ? "it must be a whole number above 0" : "it must be a whole number";
        return NULL;
    case EXTENTS:
        return g_ascii_string_to_signed(text, 10, 1, MOST_EXTENTS, field, NULL)
                   ? NULL
                   : "it must be from 1 to 1023";
    case SWITCH:
        return g_ascii_string_to_signed(text, 10, 0, 1, field, NULL) ? NULL : "it must be 0 or 1";
    case MODE:
        return g_ascii_string_to_signed(text, 10, 0, LOCK_MODE_AHEAD, field, NULL)
                   ? NULL
                   : "it must be 0, 1 or 2";
    case TOGGLE:
        return parse_word(toggle_words, text, field) ? NULL
                                                     : "it must be enable, disable or automatic";
    case FLAG:
        return parse_word(flag_words, text, field) ? NULL : "it must be true or false";
    case TEXT:
        hints->cb_config_list = g_intern_string(text);
        return NULL;
    default:
        return NULL;
    }
}

void hints_report_ignored(const char *key, const char *value, const char *reason)
{
    io_ignored_hint_event_emit(&(struct io_ignored_hint_event){key, value, reason});
}

static bool row_is_obeyed(const struct hint_row *row, const struct hint_rules *rules)
{
    return !rules || row->of_layout || g_strv_contains(rules->obeyed, row->key);
}

static bool row_is_only_at_open(const struct hint_row *row, const struct hint_rules *rules)
{
    if (row->of_layout || !rules || !rules->only_at_open)
        return row->only_at_open;
    return g_strv_contains(rules->only_at_open, row->key);
}

/* PnetCDF acts on these itself, and then passes them on with the rest. */
static bool is_for_pnetcdf(const char *key)
{
    return g_str_has_prefix(key, "nc_") || g_str_has_prefix(key, "pnetcdf_");
}

static bool row_differs(const struct hint_row *row, const struct hints *a, const struct hints *b)
{
    if (row->type == TEXT)
        return !g_str_equal(a->cb_config_list, b->cb_config_list);
    return row->type < TEXT && number_at(a, row) != number_at(b, row);
}

/* Returns why the hint is ignored, or NULL. */
static const char *apply_one(struct hints *hints, const char *key, const char *text,
                             struct hint_occasion occasion)
{
    const struct hint_row *row = find_row(key);
    if (!row || (row->type == FIXED && g_ascii_strcasecmp(text, row->fixed) != 0))
        return "it is not modelled";
    struct hints changed = *hints;
    const char *fault = parse_value(row, text, &changed);
    if (fault)
        return fault;
    if (!row_differs(row, hints, &changed))
        return NULL;
    if (!row_is_obeyed(row, occasion.rules))
        return "the strategy in use does not have it";
    if (!occasion.opening && row_is_only_at_open(row, occasion.rules))
        return "it counts only when the file is opened";
    *hints = changed;
    return NULL;
}

static void apply_info(struct hints *hints, const struct info *info, struct hint_occasion occasion)
{
    for (int i = 0; i < info_count(info); i++) {
        const char *key = info_key(info, i);
        if (info != command_line && is_for_pnetcdf(key))
            continue;
        const char *forced = info == command_line ? NULL : info_get(command_line, key);
        g_autofree char *text = g_strstrip(g_strdup(info_get(info, key)));
        const char *reason = NULL;
        if (!forced)
            reason = apply_one(hints, key, text, occasion);
        else if (!g_str_equal(forced, text))
            reason = "--hint replaces it";
        if (reason && occasion.reporting)
            hints_report_ignored(key, text, reason);
    }
    /* romio_no_indep_rw wins over a "disable" beside it, and loses to a later one. */
    bool disabled = hints->cb_read == HINT_DISABLE || hints->cb_write == HINT_DISABLE;
    if (disabled && !info_get(info, "romio_no_indep_rw"))
        hints->no_indep_rw = false;
    if (hints->no_indep_rw)
        hints->cb_read = hints->cb_write = HINT_ENABLE;
}

void hints_apply(struct hints *hints, const struct info *info, struct hint_occasion occasion)
{
    apply_info(hints, info, occasion);
    occasion.reporting &= occasion.opening;
    apply_info(hints, command_line, occasion);
}

const char *hints_difference(const struct hints *a, const struct hints *b)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (row_differs(&rows[i], a, b))
            return rows[i].key;
    return NULL;
}

struct info *hints_to_info(const struct hints *hints, const struct hint_rules *rules)
{
    struct info *info = info_new();
    for (const struct hint_row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        char number[24];
        const char *text = row->type == TEXT ? hints->cb_config_list : row->fixed;
        if (row->type == TOGGLE || row->type == FLAG) {
            text = (row->type == FLAG ? flag_words : toggle_words)[number_at(hints, row)];
        } else if (row->type < TEXT && (number_at(hints, row) != 0 || !row->may_be_zero)) {
            g_snprintf(number, sizeof number, "%" PRId64, number_at(hints, row));
            text = number;
        }
        if (text && (!row->is_rare || row_is_obeyed(row, rules)))
            info_set(info, row->key, text);
    }
    return info;
}

static void warn_of_unknown(const char *key)
{
    const char *keys[G_N_ELEMENTS(rows) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        keys[i] = rows[i].key;
    const char *nearest = text_nearest(key, keys);
    if (is_for_pnetcdf(key))
        message_warn_once("--hint %s does not reach PnetCDF; put it in PNETCDF_HINTS", key);
    else if (nearest)
        message_warn_once("--hint %s is not modelled; did you mean %s?", key, nearest);
    else
        message_warn_once("--hint %s is not modelled, and has no effect", key);
}

static bool add_from_command_line(const char *assignment, GError **error)
{
    g_autofree char *key = NULL, *text = NULL;
    if (!text_split_assignment(assignment, &key, &text, error))
        return false;
    const struct hint_row *row = find_row(key);
    if (!row)
        warn_of_unknown(key);
    if (row && row->type == SIZE) {
        double bytes;
        if (!units_parse(text, UNIT_SIZE, &bytes, error))
            return false;
        g_free(text);
        text = g_strdup_printf("%.17g", bytes);
    }
    struct hints trial = hints_default;
    const char *fault = row ? parse_value(row, text, &trial) : NULL;
    if (fault)
        return error_set(error, "%s", fault);
    info_set(command_line, key, text);
    return true;
}

bool hints_check_command_line(GError **error)
{
    command_line = info_new();
    for (const char *const *hint = mpi.hints; hint && *hint; hint++)
        if (!add_from_command_line(*hint, error))
            return error_prefix(error, "--hint %s: ", *hint);
    return true;
}
