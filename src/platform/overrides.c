#include "platform/overrides.h"

#include "base/text.h"

#include <string.h>

char **overrides_from_user(char **sets, struct settings *settings, GError **error)
{
    g_autoptr(GStrvBuilder) edits = g_strv_builder_new();
    for (; sets && *sets; sets++) {
        g_autofree char *key = NULL, *value = NULL;
        if (!text_split_assignment(*sets, &key, &value, error))
            return NULL;
        g_autofree char *trimmed = g_strconcat(key, "=", value, NULL);
        if (strchr(key, ':'))
            g_strv_builder_add(edits, trimmed);
        else if (!settings_set(settings, key, value, SETTING_FROM_USER, error))
            return NULL;
    }
    return g_strv_builder_end(edits);
}

bool overrides_from_properties(GHashTable *properties, const char *area, struct settings *settings,
                               GError **error)
{
    if (!properties)
        return true;
    GHashTableIter all;
    g_hash_table_iter_init(&all, properties);
    for (void *key, *value; g_hash_table_iter_next(&all, &key, &value);)
        if (g_str_has_prefix(key, area) &&
            !settings_set(settings, key, value, SETTING_FROM_PLATFORM, error))
            return false;
    return true;
}
