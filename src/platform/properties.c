/* The <prop>s that are settings. Others belong to other tools, and are left alone. */
#include "platform/internal.h"
#include "platform/smpi_config.h"

static bool apply(const xmlNode *property, struct settings *settings, GError **error)
{
    return settings_set(settings, element_get(property, "id"), element_get(property, "value"),
                        SETTING_FROM_PLATFORM, error) ||
           element_blame(property, error);
}

static bool is_scope(xmlNode *element)
{
    return (element_is(element, "zone") || element_is(element, "cluster")) &&
           element_property(element, "fs.mount");
}

/* Whether the setting is for the element that holds it, and not for the whole platform. */
static bool is_local(xmlNode *owner, const char *key)
{
    if (g_str_has_prefix(key, "node."))
        return element_is(owner, "cluster") || element_is(owner, "host");
    return g_str_has_prefix(key, "fs.") && (is_scope(owner) || element_is(owner, "disk"));
}

static bool apply_property(xmlNode *property, struct settings *settings, GError **error)
{
    const char *key = element_get(property, "id");
    xmlNode *owner = property->parent;
    if (!is_in_settings_area(key))
        return true;
    if (is_local(owner, key)) {
        struct settings unused = *settings;
        return apply(property, &unused, error);
    }
    if (!element_is(owner, "zone") && !element_is(owner, "cluster"))
        return element_error(property, error,
                             "%s holds for the whole platform, so put it in a "
                             "<zone> and not in a <%s>",
                             key, owner->name);
    return apply(property, settings, error);
}

static bool apply_config(xmlNode *root, struct settings *settings, GError **error)
{
    g_autoptr(smpi_config) config = smpi_config_new();
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (xmlNode *each = root; each; each = element_next(each)) {
        if (!element_is(each, "prop") || !element_is(each->parent, "config"))
            continue;
        const char *key = element_get(each, "id");
        if (is_in_settings_area(key))
            g_ptr_array_add(own, each);
        else if (!smpi_config_add(config, key, element_get(each, "value"), error))
            return element_blame(each, error);
    }
    if (!smpi_config_apply(config, settings, SETTING_FROM_PLATFORM, error))
        return element_blame(root, error);
    for (unsigned i = 0; i < own->len; i++)
        if (!apply(own->pdata[i], settings, error))
            return false;
    return true;
}

static bool add_scope(struct platform *platform, xmlNode *zone, const struct settings *settings,
                      GError **error)
{
    struct platform_scope *scope = g_new(struct platform_scope, 1);
    scope->id = g_string_chunk_insert(platform->texts, element_get(zone, "id"));
    scope->settings = *settings;
    scope->properties = inventory_read_properties(platform, zone);
    g_ptr_array_add(platform->scopes, scope);
    FOR_EACH_CHILD(child, zone)
    if (element_is(child, "prop") && is_in_settings_area(element_get(child, "id")) &&
        !apply(child, &scope->settings, error))
        return false;
    return true;
}

bool properties_apply(struct platform *platform, xmlNode *root, struct settings *settings,
                      GError **error)
{
    if (!apply_config(root, settings, error))
        return false;
    for (xmlNode *each = root; each; each = element_next(each))
        if (element_is(each, "prop") && !element_is(each->parent, "config") &&
            !apply_property(each, settings, error))
            return false;
    for (xmlNode *each = root; each; each = element_next(each))
        if (is_scope(each) && !add_scope(platform, each, settings, error))
            return false;
    return true;
}
