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

static void set_property(xmlNode *owner, const char *id, const char *value)
{
    xmlNode *property = NULL;
    FOR_EACH_CHILD(child, owner)
    if (element_is(child, "prop") && g_strcmp0(element_get(child, "id"), id) == 0)
        property = child;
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
