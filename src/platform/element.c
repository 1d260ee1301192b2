#include "platform/document.h"

#include "base/message.h"
#include "base/text.h"

xmlNode *element_next(xmlNode *element)
{
    xmlNode *next = xmlFirstElementChild(element);
    for (; !next && element && element->type == XML_ELEMENT_NODE; element = element->parent)
        next = xmlNextElementSibling(element);
    return next;
}

bool element_is(const xmlNode *element, const char *name)
{
    return element->type == XML_ELEMENT_NODE && g_str_equal(element->name, name);
}

const char *element_get(const xmlNode *element, const char *attribute)
{
    for (const xmlAttr *each = element->properties; each; each = each->next)
        if (g_str_equal(each->name, attribute))
            return each->children ? (const char *)each->children->content : "";
    return NULL;
}

bool element_has(const xmlNode *element, const char *attribute)
{
    const char *value = element_get(element, attribute);
    return value && *value;
}

bool element_says(const xmlNode *element, const char *attribute, const char *value)
{
    const char *said = element_get(element, attribute);
    return said && g_ascii_strcasecmp(said, value) == 0;
}

void element_set(xmlNode *element, const char *attribute, const char *value)
{
    g_autofree char *copy = g_strdup(value); /* `value` may be the text that is replaced */
    xmlSetProp(element, BAD_CAST attribute, BAD_CAST copy);
}

double element_quantity(const xmlNode *element, const char *attribute, enum unit_kind kind,
                        double otherwise)
{
    double value;
    return element_has(element, attribute) &&
                   units_parse(element_get(element, attribute), kind, &value, NULL)
               ? value
               : otherwise;
}

const char *element_property(xmlNode *element, const char *id)
{
    const char *value = NULL;
    FOR_EACH_CHILD(child, element)
    if (element_is(child, "prop") && g_strcmp0(element_get(child, "id"), id) == 0)
        value = element_get(child, "value");
    return value;
}

char *element_where(const xmlNode *element)
{
    /* The top of each file, the included ones too, holds the file's name. */
    const xmlNode *top = element;
    while (!top->_private && top->parent)
        top = top->parent;
    int line = element->psvi ? GPOINTER_TO_INT(element->psvi) : element->line;
    return g_strdup_printf("%s:%d", (const char *)top->_private, line);
}

bool element_blame(const xmlNode *element, GError **error)
{
    g_autofree char *where = element_where(element);
    return error_prefix(error, "%s: ", where);
}

bool element_error(const xmlNode *element, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, "%s", text);
    return element_blame(element, error);
}

void element_warn(const xmlNode *element, const char *format, ...)
{
    static GHashTable *said;
    if (!said)
        said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A file may repeat the same thing for each of its hosts. */
    g_autofree char *where = element_where(element);
    if (g_hash_table_add(said, text))
        message_warn_once("%s: %s", where, text);
}

char *suggestion_for(const char *word, const char *const *known)
{
    const char *nearest = text_nearest(word, known);
    return nearest ? g_strdup_printf("; did you mean \"%s\"?", nearest) : g_strdup("");
}
