#include "studies/calibrate/knobs.h"

#include "base/settings.h"
#include "sim/profile.h"

#include <math.h>
#include <string.h>

/* Where a fit starts if the value is 0 or unlimited, which no factor can change. */
static const double ordinary_values[] = {
    [UNIT_NONE] = 0.1, [UNIT_BANDWIDTH] = 2e9, [UNIT_TIME] = 1e-6, [UNIT_SPEED] = 1e10};

static xmlNode *find_holder(xmlDoc *platform, const char *key)
{
    xmlNode *first = NULL;
    FOR_EACH_ELEMENT(element, platform)
    {
        if (!element_is(element, "zone") && !element_is(element, "cluster"))
            continue;
        if (element_property(element, g_str_has_prefix(key, "fs.") ? "fs.mount" : key))
            return element;
        first = first ? first : element;
    }
    return first;
}

char *knob_target(xmlDoc *platform, const char *key, GError **error)
{
    if (strchr(key, ':'))
        return g_strdup(key);
    if (!settings_find(key, error))
        return NULL;
    const xmlNode *holder = find_holder(platform, key);
    if (!holder) {
        error_set(error, "the platform has no <zone> or <cluster> to hold %s", key);
        return NULL;
    }
    return g_strconcat(element_get(holder, "id"), ":", key, NULL);
}

static xmlNode *find_id(xmlDoc *platform, const char *id)
{
    FOR_EACH_ELEMENT(element, platform)
    if (!element_is(element, "prop") && g_strcmp0(element_get(element, "id"), id) == 0)
        return element;
    return NULL;
}

const char *knob_given(xmlDoc *platform, const char *key)
{
    xmlNode *holder = find_holder(platform, key);
    return holder ? element_property(holder, key) : NULL;
}

/* The value of the library's profile, or else the default. The runs report a faulty profile. */
static const char *usual_text(xmlDoc *platform, const struct setting_row *setting)
{
    struct settings settings;
    settings_init(&settings);
    const char *library = knob_given(platform, "mpi.library");
    if (!library || settings_set(&settings, "mpi.library", library, SETTING_FROM_PLATFORM, NULL))
        profile_load(&settings, NULL);
    return settings.text[setting - setting_rows];
}

/* What the platform says of a setting outside the element that is edited, or NULL. */
static const char *configured(xmlDoc *platform, const char *key)
{
    FOR_EACH_ELEMENT(element, platform)
    if (element_is(element, "config") && element_property(element, key))
        return element_property(element, key);
    return NULL;
}

/* The runs report a faulty value. */
static struct filesystem *filesystem_of(xmlDoc *platform, xmlNode *holder, GError **error)
{
    struct settings settings;
    settings_init(&settings);
    for (int id = 0; id < SETTING_ROW_COUNT; id++) {
        const char *key = setting_rows[id].key;
        const char *own = holder ? element_property(holder, key) : NULL;
        const char *text = own ? own : configured(platform, key);
        if (text && g_str_has_prefix(key, "fs."))
            settings_set(&settings, key, text, SETTING_FROM_PLATFORM, NULL);
    }
    return filesystem_new(NULL, NULL, &settings, error);
}

struct filesystem *knobs_filesystem(xmlDoc *platform, GError **error)
{
    return filesystem_of(platform, find_holder(platform, "fs.mount"), error);
}

/* A file system's defaults follow from its type and medium, and some rates from others. */
static char *filesystem_text(xmlDoc *platform, xmlNode *holder, const struct setting_row *setting,
                             GError **error)
{
    const struct filesystem *filesystem = filesystem_of(platform, holder, error);
    if (!filesystem)
        return NULL;
    if (setting->type != SETTING_BANDWIDTH)
        return g_strdup(filesystem->settings.text[setting - setting_rows]);
    double rate = *(const double *)((const char *)&filesystem->settings + setting->offset);
    return isinf(rate) ? g_strdup("unlimited") : g_strdup_printf("%.17gBps", rate);
}

/* The value that a run would use, which the caller frees. */
static char *present_text(xmlDoc *platform, xmlNode *holder, const struct setting_row *setting,
                          GError **error)
{
    if (g_str_has_prefix(setting->key, "fs."))
        return filesystem_text(platform, holder, setting, error);
    const char *text = element_property(holder, setting->key);
    text = text ? text : configured(platform, setting->key);
    return g_strdup(text ? text : usual_text(platform, setting));
}

/* UNIT_SIZE stands for all that go in steps, and so have no slope to follow. */
static enum unit_kind kind_of(const char *key, const struct setting_row *setting)
{
    enum setting_type type = setting ? setting->type : SETTING_TEXT;
    if (type == SETTING_TIME || g_regex_match_simple("lat$|latency$|_overhead$", key, 0, 0))
        return UNIT_TIME;
    if (type == SETTING_BANDWIDTH || g_regex_match_simple("bw$|bandwidth$", key, 0, 0))
        return UNIT_BANDWIDTH;
    if (type == SETTING_SPEED || g_str_equal(key, "speed"))
        return UNIT_SPEED;
    return type == SETTING_NUMBER || g_str_has_suffix(key, "_factor") ? UNIT_NONE : UNIT_SIZE;
}

/* The values to try, or the one to start from. */
static bool describe_values(struct knob *knob, const struct setting_row *setting, const char *given,
                            GError **error)
{
    if (given && (strchr(given, ',') || knob->kind == UNIT_SIZE))
        knob->choices = g_strsplit(given, ",", -1);
    else if (setting && (setting->type == SETTING_CHOICE || setting->type == SETTING_SWITCH))
        knob->choices =
            g_strdupv(setting->choices ? (char **)setting->choices : (char *[]){"off", "on", NULL});
    if (knob->choices)
        return true;
    if (knob->kind == UNIT_SIZE)
        return error_set(error, "it has no slope to follow; list the values to try, as in %s=A,B",
                         knob->name);
    knob->has_own_start = given != NULL;
    const char *start = given ? given : knob->text;
    if (*start && !g_str_equal(start, "unlimited") &&
        !units_parse(start, knob->kind, &knob->start, error))
        return false;
    if (knob->start == 0)
        knob->start = ordinary_values[knob->kind];
    return true;
}

static bool describe(struct knob *knob, xmlDoc *platform, const char *given, GError **error)
{
    const char *key = strrchr(knob->target, ':') + 1;
    g_autofree char *id = g_strndup(knob->target, (size_t)(key - 1 - knob->target));
    xmlNode *element = find_id(platform, id);
    if (!element)
        return error_set(error, "the platform has no element with the id \"%s\"", id);
    const struct setting_row *setting = strchr(key, '.') ? settings_find(key, error) : NULL;
    if (strchr(key, '.') && !setting)
        return false;
    if (!setting && !element_get(element, key) && !given)
        return error_set(error, "\"%s\" has no attribute %s", id, key);
    knob->text = setting ? present_text(platform, element, setting, error)
                         : g_strdup(element_get(element, key));
    if (setting && !knob->text)
        return false;
    /* Threads are many, and their number sets a rate. */
    knob->is_whole = g_str_equal(key, "fs.metadata_threads");
    knob->kind = knob->is_whole ? UNIT_NONE : kind_of(key, setting);
    return describe_values(knob, setting, given, error);
}

bool knobs_have(const GArray *knobs, const char *target)
{
    for (unsigned i = 0; i < knobs->len; i++)
        if (g_str_equal(g_array_index(knobs, struct knob, i).target, target))
            return true;
    return false;
}

bool knobs_add(GArray *knobs, xmlDoc *platform, const char *request, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(request, "=", 2);
    if (!parts[0] || (parts[1] && !*parts[1]))
        return error_set(error, "--fit takes KEY, KEY=START or KEY=A,B,...");
    struct knob knob = {.name = g_strdup(parts[0]),
                        .target = knob_target(platform, parts[0], error)};
    if (!knob.target || !describe(&knob, platform, parts[1], error))
        return error_prefix(error, "--fit %s: ", request);
    if (knobs_have(knobs, knob.target))
        return error_set(error, "--fit %s is given twice", knob.name);
    g_array_append_val(knobs, knob);
    return true;
}

char *knob_format(const struct knob *knob, double value, int digits)
{
    static const struct {
        enum unit_kind kind;
        double scale;
        const char *name;
    } units[] = {{UNIT_TIME, 1e-9, "ns"},       {UNIT_TIME, 1e-6, "us"},
                 {UNIT_TIME, 1e-3, "ms"},       {UNIT_TIME, 1, "s"},
                 {UNIT_BANDWIDTH, 1e6, "MBps"}, {UNIT_BANDWIDTH, 1e9, "GBps"},
                 {UNIT_SPEED, 1e9, "Gf"}};
    if (knob->is_whole)
        return g_strdup_printf("%.0f", value);
    double scale = 1;
    const char *name = "";
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (units[i].kind == knob->kind && (!*name || value >= units[i].scale)) {
            scale = units[i].scale;
            name = units[i].name;
        }
    return g_strdup_printf("%.*g%s", digits, value / scale, name);
}
