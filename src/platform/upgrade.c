/* Versions 3 and 4 of the format, and what later releases of SimGrid dropped from 4.1. */
#include "platform/schema.h"
#include "platform/smpi_config.h"

static const char *const renamed_elements[][2] = {
    {"AS", "zone"},
    {"ASroute", "zoneRoute"},
    {"bypassASroute", "bypassZoneRoute"},
    {"process", "actor"},
};

static const char *const renamed_attributes[][2] = {
    {"power", "speed"},
    {"availability_file", "speed_file"},
};

static void remove_element(xmlNode *element)
{
    xmlNode *indent = element->prev;
    if (indent && xmlIsBlankNode(indent)) {
        xmlUnlinkNode(indent);
        xmlFreeNode(indent);
    }
    xmlUnlinkNode(element);
    xmlFreeNode(element);
}

/* Drops an attribute that 4.1 lacks, with a warning if it said anything but `usual`. */
static void drop_attribute(xmlNode *element, const char *name, bool usual)
{
    if (element_has(element, name) && !usual)
        element_warn(element, "%s=\"%s\" is ignored: it is not modelled", name,
                     element_get(element, name));
    xmlUnsetProp(element, BAD_CAST name);
}

/* Version 3 wrote bare numbers, in base units. */
static void add_units(xmlNode *element, const char *attribute, const char *unit)
{
    g_auto(GStrv) items = g_strsplit(element_get(element, attribute), ",", -1);
    /* "2,5Gf" may have a decimal comma, so only a list of nothing but numbers is touched. */
    for (char **item = items; *item; item++) {
        char *end;
        g_ascii_strtod(g_strstrip(*item), &end);
        if (end == *item || *end)
            return;
    }
    g_autofree char *separator = g_strconcat(unit, ",", NULL);
    g_autofree char *joined = g_strjoinv(separator, items);
    g_autofree char *value = g_strconcat(joined, unit, NULL);
    element_set(element, attribute, value);
}

static void upgrade_values(xmlNode *element)
{
    const struct element_rule *rule = schema_element(element);
    for (const struct attribute_rule *each = rule ? rule->attributes : NULL; each && each->name;
         each++) {
        if (!element_has(element, each->name))
            continue;
        if (each->type == ATTRIBUTE_BANDWIDTH)
            add_units(element, each->name, "Bps");
        else if (each->type == ATTRIBUTE_TIME)
            add_units(element, each->name, "s");
        else if (each->type == ATTRIBUTE_SPEEDS)
            add_units(element, each->name, "f");
    }
    if (element_says(element, "sharing_policy", "FULLDUPLEX"))
        element_set(element, "sharing_policy", "SPLITDUPLEX");
    if (element_is(element, "trace_connect") && element_says(element, "kind", "POWER"))
        element_set(element, "kind", "SPEED");
    if (element_is(element, "prop") && element_is(element->parent, "config") &&
        element_has(element, "id")) {
        g_autofree char *key = smpi_config_spelling(element_get(element, "id"));
        element_set(element, "id", key);
    }
}

static void upgrade_element(xmlNode *element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(renamed_elements); i++)
        if (element_is(element, renamed_elements[i][0]))
            xmlNodeSetName(element, BAD_CAST renamed_elements[i][1]);
    for (xmlAttr *each = element->properties; each; each = each->next)
        for (size_t i = 0; i < G_N_ELEMENTS(renamed_attributes); i++)
            if (g_str_equal(each->name, renamed_attributes[i][0]) &&
                !element_get(element, renamed_attributes[i][1]))
                xmlNodeSetName((xmlNode *)each, BAD_CAST renamed_attributes[i][1]);
    drop_attribute(element, "state", element_says(element, "state", "ON"));
    drop_attribute(element, "availability",
                   element_quantity(element, "availability", UNIT_NONE, 0) == 1);
    if (element_is(element, "cluster")) {
        drop_attribute(element, "speed_file", false);
        drop_attribute(element, "state_file", false);
    }
    upgrade_values(element);
}

static xmlNode *add_child(xmlNode *parent, const char *name, const xmlNode *origin)
{
    xmlNode *child = xmlNewChild(parent, NULL, BAD_CAST name, NULL);
    child->line = origin->line;
    child->psvi = origin->psvi;
    return child;
}

static void add_property(xmlNode *parent, const char *id, const char *value, const xmlNode *origin)
{
    xmlNode *property = add_child(parent, "prop", origin);
    element_set(property, "id", id);
    element_set(property, "value", value);
}

/* Elements by "name id", and the disk that each <storage> has become by "disk id". */
static xmlNode *look_up(GHashTable *index, const char *name, const char *id)
{
    g_autofree char *key = g_strconcat(name, " ", id, NULL);
    return g_hash_table_lookup(index, key);
}

static const char *model_property(xmlNode *type, const char *id)
{
    FOR_EACH_CHILD(child, type)
    if (element_says(child, "id", id))
        return element_get(child, "value");
    return NULL;
}

static bool storage_to_disk(xmlNode *storage, GHashTable *index, GError **error)
{
    const char *id = element_get(storage, "id");
    xmlNode *type = look_up(index, "storage_type", element_get(storage, "typeId"));
    xmlNode *host = look_up(index, "host", element_get(storage, "attach"));
    xmlNode *mount = look_up(index, "mount", id);
    if (!element_has(storage, "attach") && mount)
        host = mount->parent;
    if (!id || !type || !host)
        return element_error(storage, error,
                             "<storage> needs an id, the typeId of a "
                             "<storage_type>, and a <host> to attach to");
    const char *read = model_property(type, "Bread"), *write = model_property(type, "Bwrite");
    if (!read || !write)
        return element_error(type, error, "<storage_type> needs the properties Bread and Bwrite");
    xmlNode *disk = add_child(host, "disk", type);
    element_set(disk, "id", id);
    element_set(disk, "read_bw", read);
    element_set(disk, "write_bw", write);
    upgrade_values(disk);
    if (element_has(type, "size")) {
        add_units(type, "size", "B");
        add_property(disk, "size", element_get(type, "size"), type);
    }
    g_hash_table_insert(index, g_strconcat("disk ", id, NULL), disk);
    return true;
}

static bool mount_to_property(xmlNode *mount, GHashTable *index, GError **error)
{
    xmlNode *disk = look_up(index, "disk", element_get(mount, "storageId")), *host = mount->parent;
    const char *folder = element_get(mount, "name");
    if (!disk || !folder)
        return element_error(mount, error,
                             "<mount> needs a name, and the storageId of a <storage>");
    bool local = disk->parent == host;
    if (element_property(local ? disk : host, local ? "mount" : "remote_disk")) {
        element_warn(mount, "a <mount> is ignored: a disk has one mount point, and a host one "
                            "remote disk");
    } else if (local) {
        add_property(disk, "mount", folder, mount);
    } else {
        g_autofree char *remote =
            g_strjoin(":", folder, element_get(disk, "id"), element_get(disk->parent, "id"), NULL);
        add_property(host, "remote_disk", remote, mount);
    }
    return true;
}

/* <storage_type>, <storage> and <mount> become <disk> and its properties. */
static bool upgrade_storage(xmlNode *root, GError **error)
{
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    for (xmlNode *each = root; each; each = element_next(each)) {
        bool mount = element_is(each, "mount") && element_is(each->parent, "host");
        bool storage = (element_is(each, "storage") || element_is(each, "storage_type")) &&
                       element_is(each->parent, "zone");
        const char *id = element_get(each, mount ? "storageId" : "id");
        if (mount || storage)
            g_ptr_array_add(old, each);
        if (id && (mount || storage || element_is(each, "host")))
            g_hash_table_insert(index, g_strconcat((char *)each->name, " ", id, NULL), each);
    }
    for (unsigned i = 0; i < old->len; i++)
        if (element_is(old->pdata[i], "storage") && !storage_to_disk(old->pdata[i], index, error))
            return false;
    for (unsigned i = 0; i < old->len; i++)
        if (element_is(old->pdata[i], "mount") && !mount_to_property(old->pdata[i], index, error))
            return false;
    while (old->len > 0)
        remove_element(g_ptr_array_steal_index(old, old->len - 1));
    return true;
}

static void renew_doctype(xmlDoc *document)
{
    xmlDtd *old = xmlGetIntSubset(document);
    if (old) {
        xmlUnlinkNode((xmlNode *)old);
        xmlFreeDtd(old);
    }
    xmlCreateIntSubset(document, BAD_CAST "platform", NULL,
                       BAD_CAST "https://simgrid.org/simgrid.dtd");
}

bool document_upgrade(xmlDoc *document, GError **error)
{
    xmlNode *root = xmlDocGetRootElement(document);
    double version = element_quantity(root, "version", UNIT_NONE, 0);
    if (element_has(root, "version") && (version < 3 || version > 4.1))
        return element_error(root, error,
                             "version=\"%s\" is not read; the versions are 3, 4 and "
                             "4.1",
                             element_get(root, "version"));
    element_set(root, "version", "4.1");
    renew_doctype(document);
    for (xmlNode *each = root; each; each = element_next(each))
        upgrade_element(each);
    return upgrade_storage(root, error);
}
