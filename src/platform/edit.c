/* Changing a platform file in memory, as --set ID:ATTRIBUTE=VALUE does. */
#include "base/settings.h"
#include "base/text.h"
#include "platform/schema.h"

/* References to an element repeat its id, and so do the disks of different hosts. */
static bool defines_id(const xmlNode *element)
{
    const struct element_rule *rule = schema_element(element);
    return rule && rule->attributes && element_has(element, "id") &&
           !element_is(element, "link_ctn") && !element_is(element, "host_link");
}

static xmlNode *find_property(xmlNode *owner, const char *id)
{
    xmlNode *property = NULL;
    FOR_EACH_CHILD(child, owner)
    if (element_is(child, "prop") && g_strcmp0(element_get(child, "id"), id) == 0)
        property = child;
    return property;
}

static void set_property(xmlNode *owner, const char *id, const char *value)
{
    xmlNode *property = find_property(owner, id);
    if (!property) {
        property = xmlNewDocNode(owner->doc, NULL, BAD_CAST "prop", NULL);
        property->line = owner->line;
        element_set(property, "id", id);
        /* A zone's properties come before all else in it. */
        if (owner->children)
            xmlAddPrevSibling(owner->children, property);
        else
            xmlAddChild(owner, property);
    }
    element_set(property, "value", value);
}

/* New stripes would have no effect under the owner's default layout. The XML must say that this is
 * withdrawn, since a trace keeps the XML and not the edit. */
static void withdraw_default_layout(xmlNode *owner)
{
    const xmlNode *property = find_property(owner, "fs.layouts");
    const char *layouts = property ? element_get(property, "value") : NULL;
    if (!layouts || g_str_has_suffix(layouts, "; -d"))
        return;
    g_autofree char *withdrawn = g_strconcat(layouts, "; -d", NULL);
    set_property(owner, "fs.layouts", withdrawn);
}

static bool apply_edit(xmlDoc *document, const char *id, const char *attribute, const char *value,
                       GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const struct element_rule *unfit = NULL;
    bool edited = false;
    for (xmlNode *each = xmlDocGetRootElement(document); each; each = element_next(each)) {
        if (!defines_id(each))
            continue;
        g_ptr_array_add(ids, (char *)element_get(each, "id"));
        if (!g_str_equal(element_get(each, "id"), id))
            continue;
        const struct element_rule *rule = schema_element(each);
        if (strchr(attribute, '.')) {
            set_property(each, attribute, value);
            if (g_str_equal(attribute, "fs.stripe_count") ||
                g_str_equal(attribute, "fs.stripe_size"))
                withdraw_default_layout(each);
            edited = true;
            continue;
        }
        if (!schema_attribute(rule, attribute)) {
            unfit = rule;
            continue;
        }
        element_set(each, attribute, value);
        if (!schema_check_attribute(each, rule, attribute, error))
            return false;
        edited = true;
    }
    if (edited || unfit)
        return edited || schema_refuse_attribute(unfit, attribute, error);
    g_autofree char *nearest = suggestion_for(id, (const char *const *)ids->pdata);
    return error_set(error, "no element of %s has id=\"%s\"%s", (const char *)document->_private,
                     id, *nearest ? nearest : "; `farside platform show` names them");
}

bool document_edit(xmlDoc *document, const char *edit, GError **error)
{
    g_autofree char *id = NULL, *value = NULL;
    if (!text_split_assignment(edit, &id, &value, error))
        return false;
    char *colon = strrchr(id, ':');
    if (!colon)
        return error_set(error, "\"%s\" is not of the form ID:ATTRIBUTE=VALUE", edit);
    *colon = '\0';
    if (strchr(colon + 1, '.') && !settings_find(colon + 1, error))
        return error_prefix(error, "--set %s: ", edit);
    return apply_edit(document, id, colon + 1, value, error) ||
           error_prefix(error, "--set %s: ", edit);
}
