#include "base/units.h"

#include <math.h>
#include <string.h>

struct factor {
    const char *name;
    double scale;
};

static const struct factor no_prefix[] = {{"", 1}, {NULL, 0}};
static const struct factor decimal[] = {{"", 1},     {"k", 1e3},  {"M", 1e6},  {"G", 1e9},
                                        {"T", 1e12}, {"P", 1e15}, {"E", 1e18}, {"Z", 1e21},
                                        {"Y", 1e24}, {NULL, 0}};
static const struct factor binary[] = {{"", 1},        {"Ki", 0x1p10}, {"Mi", 0x1p20},
                                       {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50},
                                       {"Ei", 0x1p60}, {NULL, 0}};
static const struct factor spelled[] = {
    {"", 1},        {"kilo", 1e3}, {"mega", 1e6},  {"giga", 1e9},   {"tera", 1e12},
    {"peta", 1e15}, {"exa", 1e18}, {"zeta", 1e21}, {"yotta", 1e24}, {NULL, 0}};
static const struct factor fractions[] = {{"p", 1e-12}, {"n", 1e-9}, {"u", 1e-6},
                                          {"m", 1e-3},  {"", 1},     {NULL, 0}};

/* A kind's first row is the one that it is printed in. */
static const struct unit {
    enum unit_kind kind;
    struct factor base;
    const struct factor *prefixes;
} units[] = {
    {UNIT_SIZE, {"B", 1}, binary},
    {UNIT_SIZE, {"B", 1}, decimal},
    {UNIT_SIZE, {"b", 0.125}, binary},
    {UNIT_SIZE, {"b", 0.125}, decimal},
    {UNIT_BANDWIDTH, {"Bps", 1}, decimal},
    {UNIT_BANDWIDTH, {"Bps", 1}, binary},
    {UNIT_BANDWIDTH, {"bps", 0.125}, decimal},
    {UNIT_BANDWIDTH, {"bps", 0.125}, binary},
    {UNIT_TIME, {"s", 1}, fractions},
    {UNIT_TIME, {"m", 60}, no_prefix},
    {UNIT_TIME, {"h", 3600}, no_prefix},
    {UNIT_TIME, {"d", 86400}, no_prefix},
    {UNIT_TIME, {"w", 604800}, no_prefix},
    {UNIT_SPEED, {"f", 1}, decimal},
    {UNIT_SPEED, {"flops", 1}, spelled},
};

static const struct {
    const char *name, *example, *printed;
} kinds[] = {
    [UNIT_NONE] = {"plain number", "4 or 0.5", ""},
    [UNIT_SIZE] = {"size", "4MiB or 512kB", "B"},
    [UNIT_BANDWIDTH] = {"bandwidth", "500MBps or 100Gbps", "B/s"},
    [UNIT_TIME] = {"time", "1.5us or 2ms", "s"},
    [UNIT_SPEED] = {"speed", "50Gf", "flop/s"},
};

static const struct unit *find_unit(const char *name, double *scale)
{
    for (const struct unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++)
        for (const struct factor *prefix = unit->prefixes; prefix->name; prefix++)
            if (g_str_has_prefix(name, prefix->name) &&
                g_str_equal(name + strlen(prefix->name), unit->base.name)) {
                *scale = prefix->scale * unit->base.scale;
                return unit;
            }
    return NULL;
}

/* The same text with the unit that was probably meant, or NULL. */
static char *likely_mend(const char *text, const char *unit_name, enum unit_kind kind)
{
    static const struct {
        const char *wrong, *right;
    } endings[] = {{"", "ps"},   {"/s", "ps"}, {"ps", ""},       {"", "iB"},     {"KB", "KiB"},
                   {"k", "KiB"}, {"", "Bps"},  {"KBps", "kBps"}, {"it/s", "ps"}, {"ec", ""},
                   {"µs", "us"}, {"", "f"},    {"lops", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (!g_str_has_suffix(unit_name, endings[i].wrong))
            continue;
        int kept = (int)(strlen(text) - strlen(endings[i].wrong));
        g_autofree char *mend = g_strdup_printf("%.*s%s", kept, text, endings[i].right);
        double scale;
        const struct unit *unit = find_unit(mend + (unit_name - text), &scale);
        if (unit && unit->kind == kind)
            return g_steal_pointer(&mend);
    }
    return NULL;
}

static bool refuse_unit(const char *text, const char *unit_name, const struct unit *unit,
                        enum unit_kind kind, GError **error)
{
    g_autofree char *mend = likely_mend(text, unit_name, kind);
    g_autofree char *advice = mend ? g_strdup_printf("did you mean \"%s\"?", mend)
                                   : g_strdup_printf("write it like %s", kinds[kind].example);
    if (unit)
        return error_set(error, "\"%s\" is a %s, not a %s; %s", text, kinds[unit->kind].name,
                         kinds[kind].name, advice);
    return error_set(error, "\"%s\" is not a %s; %s", text, kinds[kind].name, advice);
}

bool units_parse(const char *text, enum unit_kind kind, double *value, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    char *unit_name;
    double number = g_ascii_strtod(trimmed, &unit_name);
    /* strtod would take the B of "0x1B" for a digit. */
    if (unit_name == trimmed || !isfinite(number) || g_ascii_strncasecmp(trimmed, "0x", 2) == 0)
        return error_set(error, "\"%s\" is not a %s; write it like %s", trimmed, kinds[kind].name,
                         kinds[kind].example);
    if (number < 0)
        return error_set(error, "\"%s\" is negative", trimmed);
    unit_name += strspn(unit_name, " ");
    double scale = 1;
    const struct unit *unit = find_unit(unit_name, &scale);
    if (*unit_name && (!unit || unit->kind != kind))
        return refuse_unit(trimmed, unit_name, unit, kind, error);
    *value = number * scale;
    return true;
}

struct units_text units_format(double value, enum unit_kind kind)
{
    const struct factor *prefix = no_prefix;
    for (size_t i = G_N_ELEMENTS(units); i-- > 0 && value != 0;)
        if (units[i].kind == kind)
            prefix = units[i].prefixes;
    while (prefix[1].name && fabs(value) >= prefix[1].scale)
        prefix++;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    double scaled = value / prefix->scale;
    g_ascii_formatd(number, sizeof number, fabs(scaled) < 1e4 ? "%.4g" : "%.0f", scaled);
    struct units_text result;
    g_snprintf(result.text, sizeof result.text, "%s%s%s%s", number, kind == UNIT_NONE ? "" : " ",
               prefix->name, kinds[kind].printed);
    return result;
}
