#include "base/settings.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

const struct setting_row setting_rows[SETTING_ROW_COUNT] = {
#define SETTING(field, key, type, default_text, help) \
    {key, SETTING_##type, NULL, default_text, help, offsetof(struct settings, field)},
#define CHOICE(field, key, default_text, options, help) \
    {key,          SETTING_CHOICE, (const char *const[]){options NULL}, \
     default_text, help,           offsetof(struct settings, field)},
#define OPTION(constant, word) word,
#include "base/settings/all.def"
};

static bool parse_whole(const char *text, enum unit_kind kind, int least, int64_t *field,
                        GError **error)
{
    double value;
    if (!units_parse(text, kind, &value, error))
        return false;
    if (kind == UNIT_NONE && value != floor(value))
        return error_set(error, "\"%s\" is not a whole number", text);
    if (value < least)
        return error_set(error, "\"%s\" is too small; the least is %d", text, least);
    if (value > 0x1p62)
        return error_set(error, "\"%s\" is too large", text);
    *field = llround(value);
    return true;
}

static bool parse_time(const char *text, sim_time *field, GError **error)
{
    double seconds;
    if (!units_parse(text, UNIT_TIME, &seconds, error))
        return false;
    *field = time_from_seconds(seconds);
    return true;
}

static bool parse_bandwidth(const char *text, double *field, GError **error)
{
    *field = INFINITY;
    if (!g_str_equal(text, "unlimited") && !units_parse(text, UNIT_BANDWIDTH, field, error))
        return false;
    return *field > 0 || error_set(error, "\"%s\" would never move a byte", text);
}

static bool parse_switch(const char *text, bool *field, GError **error)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    *field = g_strv_contains((const char *[]){"on", "yes", "true", "1", NULL}, word);
    return *field || g_strv_contains((const char *[]){"off", "no", "false", "0", NULL}, word) ||
           error_set(error, "\"%s\" is neither on nor off", text);
}

static bool parse_choice(const char *text, const char *const *words, unsigned *field,
                         GError **error)
{
    for (*field = 0; words[*field]; ++*field)
        if (g_ascii_strcasecmp(words[*field], text) == 0)
            return true;
    g_autofree char *list = g_strjoinv(", ", (char **)words);
    return error_set(error, "\"%s\" is not one of: %s", text, list);
}

static bool parse(const struct setting_row *row, const char *text, void *field, GError **error)
{
    switch (row->type) {
    case SETTING_TIME:
        return parse_time(text, field, error);
    case SETTING_SIZE:
    case SETTING_POSITIVE_SIZE:
        return parse_whole(text, UNIT_SIZE, row->type == SETTING_POSITIVE_SIZE, field, error);
    case SETTING_COUNT:
    case SETTING_POSITIVE_COUNT:
        return parse_whole(text, UNIT_NONE, row->type == SETTING_POSITIVE_COUNT, field, error);
    case SETTING_BANDWIDTH:
        return parse_bandwidth(text, field, error);
    case SETTING_SPEED:
        return units_parse(text, UNIT_SPEED, field, error);
    case SETTING_NUMBER:
        return units_parse(text, UNIT_NONE, field, error);
    case SETTING_SWITCH:
        return parse_switch(text, field, error);
    case SETTING_CHOICE:
        return parse_choice(text, row->choices, field, error);
    case SETTING_TEXT:
        break;
    }
    *(const char **)field = g_intern_string(text);
    return true;
}

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
    for (const struct setting_row *row = setting_rows; row < setting_rows + SETTING_ROW_COUNT;
         row++) {
        GError *error = NULL;
        if (!parse(row, row->default_text, (char *)settings + row->offset, &error))
            g_error("the default of %s: %s", row->key, error->message);
        settings->text[row - setting_rows] = row->default_text;
    }
}

const struct setting_row *settings_find(const char *key, GError **error)
{
    const char *keys[SETTING_ROW_COUNT + 1] = {NULL};
    for (int id = 0; id < SETTING_ROW_COUNT; id++) {
        keys[id] = setting_rows[id].key;
        if (g_str_equal(keys[id], key))
            return &setting_rows[id];
    }
    const char *nearest = error ? text_nearest(key, keys) : NULL;
    if (nearest)
        error_set(error, "there is no setting \"%s\"; did you mean \"%s\"?", key, nearest);
    else
        error_set(error, "there is no setting \"%s\"; `farside settings` lists them", key);
    return NULL;
}

bool settings_set(struct settings *settings, const char *key, const char *text,
                  enum setting_origin origin, GError **error)
{
    const struct setting_row *row = settings_find(key, error);
    if (!row)
        return false;
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    struct settings changed = *settings;
    if (!parse(row, trimmed, (char *)&changed + row->offset, error))
        return error_prefix(error, "%s=", key);
    ptrdiff_t id = row - setting_rows;
    changed.origin[id] = (unsigned char)origin;
    changed.text[id] = g_intern_string(trimmed);
    if (origin >= settings->origin[id])
        *settings = changed;
    return true;
}
