/* Telling a misspelt property from one that belongs to another tool. */
#include "base/text.h"
#include "platform/internal.h"
#include "platform/smpi_keys.h"

#include <string.h>

#define OWN_PREFIX "farside."

enum { LONGEST_KEY = 80, LETTERS_PER_SLIP = 5, MOST_SLIPS = 2 };

bool is_in_settings_area(const char *key)
{
    size_t length = strcspn(key, ".");
    for (int id = 0; key[length] && id < SETTING_ROW_COUNT; id++)
        if (strncmp(setting_rows[id].key, key, length + 1) == 0)
            return true;
    return false;
}

/* Lower case, with a dot for whatever parts two words. */
static char *plain(const char *key)
{
    return g_strcanon(g_strstrip(g_ascii_strdown(key, -1)), G_CSET_a_2_z G_CSET_DIGITS, '.');
}

static bool is_slip_for(const char *written, const char *meant)
{
    size_t length = strlen(meant), slips = MIN(length / LETTERS_PER_SLIP, MOST_SLIPS);
    return strlen(written) + slips >= length && strlen(written) <= length + slips &&
           text_distance(written, meant) <= slips;
}

/* One changed letter makes another word of a short area, as in os.type. Then the rest must be rare.
 */
static bool misspells_area(const char *written, const char *meant, bool is_rare)
{
    size_t distance = text_distance(written, meant);
    bool is_long = strlen(meant) > strlen("node"),
         is_swap = written[0] == meant[1] && written[1] == meant[0];
    if (is_long)
        return distance <= MOST_SLIPS || (strlen(written) > 2 && g_str_has_prefix(meant, written));
    return distance == 1 && (is_rare || is_swap);
}

/* `written` is `key` made plain. */
static bool misspells(const char *key, const char *written, const char *setting)
{
    g_autofree char *meant = plain(setting);
    size_t area = strcspn(meant, "."), own_area = strcspn(written, ".");
    if (strncmp(written, meant, area) == 0 && is_slip_for(written + area, meant + area))
        return true;
    /* Without a setting's dot, as in pfs_targets, another area is another tool's. */
    if (!strchr(key, '.') || !is_slip_for(written + own_area, meant + area))
        return false;
    g_autofree char *own = g_strndup(written, own_area), *real = g_strndup(meant, area);
    return own_area > 0 && misspells_area(own, real, strlen(meant) > strlen("fs.mount"));
}

/* As stripe_count and lustre.stripe_count do, which another tool may read too. */
static bool resembles(const char *key, const char *setting)
{
    const char *name = strchr(setting, '.') + 1, *dot = strrchr(key, '.');
    return strchr(name, '_') && g_ascii_strcasecmp(dot ? dot + 1 : key, name) == 0;
}

/* The properties that are not settings, where they are read. */
static const char *misspelt_disk_property(const xmlNode *owner, const char *key,
                                          const char *written)
{
    if (element_is(owner, "host") && is_slip_for(written, "remote.disk"))
        return g_str_equal(key, "remote_disk") ? NULL : "remote_disk";
    bool is_read = g_str_equal(written, "size") || g_str_equal(written, "mount");
    return element_is(owner, "disk") && is_read && !g_str_equal(key, written) ? written : NULL;
}

static bool check_property(const xmlNode *property, bool lenient, GError **error)
{
    const char *key = element_get(property, "id"), *like = NULL;
    if (strlen(key) > LONGEST_KEY || is_in_settings_area(key))
        return true;
    if (strchr(key, '/') && (g_str_has_prefix(key, "smpi/") || smpi_key_find(key).name)) {
        element_warn(property, "%s is ignored on a <%s>; put it in <config>", key,
                     property->parent->name);
        return true;
    }
    g_autofree char *whole = plain(key);
    const char *written = whole + (g_str_has_prefix(whole, OWN_PREFIX) ? strlen(OWN_PREFIX) : 0);
    const char *meant = misspelt_disk_property(property->parent, key, written);
    for (int id = 0; id < SETTING_ROW_COUNT; id++) {
        const char *setting = setting_rows[id].key;
        if (misspells(key, written, setting) &&
            (!meant || text_distance(key, setting) < text_distance(key, meant)))
            meant = setting;
        if (!like && resembles(key, setting))
            like = setting;
    }
    if (meant && !lenient)
        return element_error(property, error, "there is no property \"%s\"; did you mean \"%s\"?",
                             key, meant);
    if (meant || like)
        element_warn(property, "%s is taken for another tool's property; Farside's is %s", key,
                     meant ? meant : like);
    return true;
}

bool spelling_check(xmlNode *root, bool lenient, GError **error)
{
    /* A file may repeat a property for each of its hosts. */
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (xmlNode *each = root; each; each = element_next(each)) {
        if (!element_is(each, "prop") || element_is(each->parent, "config"))
            continue;
        char *use = g_strdup_printf("%s %s", each->parent->name, element_get(each, "id"));
        if (g_hash_table_add(checked, use) && !check_property(each, lenient, error))
            return false;
    }
    return true;
}
