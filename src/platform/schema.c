#include "platform/schema.h"

#include <math.h>

#define NEEDS(name, type) \
    { \
        name, ATTRIBUTE_##type, true, NULL \
    }
#define MAY(name, type) \
    { \
        name, ATTRIBUTE_##type, false, NULL \
    }
#define ONE_OF(name, choices) \
    { \
        name, ATTRIBUTE_CHOICE, false, choices \
    }
#define ATTRIBUTES(...) ((const struct attribute_rule[]){__VA_ARGS__, {0}})
#define HOST_NAMES MAY("prefix", TEXT), MAY("suffix", TEXT), NEEDS("radical", NAME)
#define HOST_PROFILES MAY("speed_file", PROFILE), MAY("state_file", PROFILE)
#define ENDS NEEDS("src", NAME), NEEDS("dst", NAME)
#define GATEWAYS NEEDS("gw_src", NAME), NEEDS("gw_dst", NAME)
#define ROUTINGS "Full|Floyd|Dijkstra|DijkstraCache|Cluster|Vivaldi|None"

enum { MOST_COUNT = 1 << 20 };

/* clang-format off */
static const struct element_rule rules[] = {
    {"platform", "", ATTRIBUTES(MAY("version", TEXT))},
    {"config", "platform", ATTRIBUTES(MAY("id", TEXT))},
    {"prop", "config|zone|cluster|host|disk|link",
     ATTRIBUTES(NEEDS("id", NAME), NEEDS("value", TEXT))},
    {"zone", "platform|zone",
     ATTRIBUTES(NEEDS("id", NAME), {"routing", ATTRIBUTE_CHOICE, true, ROUTINGS})},
    {"cluster", "platform|zone",
     ATTRIBUTES(NEEDS("id", NAME), HOST_NAMES, NEEDS("speed", SPEEDS), MAY("core", COUNT),
                NEEDS("bw", BANDWIDTH), NEEDS("lat", TIME),
                ONE_OF("sharing_policy", "SPLITDUPLEX|SHARED|FATPIPE"),
                ONE_OF("topology", "FLAT|FAT_TREE|TORUS|DRAGONFLY"), MAY("topo_parameters", TEXT),
                MAY("bb_bw", BANDWIDTH), MAY("bb_lat", TIME),
                ONE_OF("bb_sharing_policy", "SHARED|FATPIPE"), MAY("router_id", TEXT),
                MAY("limiter_link", BANDWIDTH), MAY("loopback_bw", BANDWIDTH),
                MAY("loopback_lat", TIME))},
    {"cabinet", "zone",
     ATTRIBUTES(NEEDS("id", NAME), HOST_NAMES, NEEDS("speed", SPEEDS), NEEDS("bw", BANDWIDTH),
                NEEDS("lat", TIME))},
    {"host", "zone",
     ATTRIBUTES(NEEDS("id", NAME), NEEDS("speed", SPEEDS), MAY("core", COUNT), HOST_PROFILES,
                MAY("coordinates", COORDINATES), MAY("pstate", INDEX))},
    {"peer", "zone",
     ATTRIBUTES(NEEDS("id", NAME), NEEDS("speed", SPEEDS), NEEDS("bw_in", BANDWIDTH),
                NEEDS("bw_out", BANDWIDTH), MAY("lat", TIME), MAY("coordinates", COORDINATES),
                HOST_PROFILES)},
    {"disk", "host",
     ATTRIBUTES(MAY("id", TEXT), NEEDS("read_bw", BANDWIDTH), NEEDS("write_bw", BANDWIDTH))},
    {"router", "zone", ATTRIBUTES(NEEDS("id", NAME), MAY("coordinates", COORDINATES))},
    {"link", "zone",
     ATTRIBUTES(NEEDS("id", NAME), NEEDS("bandwidth", BANDWIDTH), MAY("latency", TIME),
                ONE_OF("sharing_policy", "SHARED|SPLITDUPLEX|FATPIPE"),
                MAY("bandwidth_file", PROFILE), MAY("latency_file", PROFILE),
                MAY("state_file", PROFILE))},
    {"backbone", "zone",
     ATTRIBUTES(NEEDS("id", NAME), NEEDS("bandwidth", BANDWIDTH), NEEDS("latency", TIME))},
    {"host_link", "zone", ATTRIBUTES(NEEDS("id", NAME), NEEDS("up", NAME), NEEDS("down", NAME))},
    {"route", "zone", ATTRIBUTES(ENDS, ONE_OF("symmetrical", "YES|NO"))},
    {"zoneRoute", "zone", ATTRIBUTES(ENDS, GATEWAYS, ONE_OF("symmetrical", "YES|NO"))},
    {"bypassRoute", "zone", ATTRIBUTES(ENDS)},
    {"bypassZoneRoute", "zone", ATTRIBUTES(ENDS, GATEWAYS)},
    {"link_ctn", "route|zoneRoute|bypassRoute|bypassZoneRoute",
     ATTRIBUTES(NEEDS("id", NAME), ONE_OF("direction", "UP|DOWN|NONE"))},
    {"trace", "platform|zone", NULL},
    {"trace_connect", "platform|zone", NULL},
    {"random", "platform", NULL},
    {"actor", "platform", NULL},
};
/* clang-format on */

const struct element_rule *schema_element(const xmlNode *element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (element_is(element, rules[i].name))
            return &rules[i];
    return NULL;
}

const struct attribute_rule *schema_attribute(const struct element_rule *rule, const char *name)
{
    for (const struct attribute_rule *each = rule->attributes; each && each->name; each++)
        if (g_str_equal(each->name, name))
            return each;
    return NULL;
}

/* The word of "a|b|c" that `word` is, in any case, or NULL. The caller frees it. */
static char *find_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *each = words; *each; each += strcspn(each, "|"), each += *each == '|')
        if (strcspn(each, "|") == length && g_ascii_strncasecmp(each, word, length) == 0)
            return g_strndup(each, length);
    return NULL;
}

static bool check_choice(xmlNode *element, const struct attribute_rule *rule, const char *value,
                         GError **error)
{
    g_autofree char *choice = find_among(value, rule->choices);
    if (choice) {
        element_set(element, rule->name, choice);
        return true;
    }
    g_auto(GStrv) choices = g_strsplit(rule->choices, "|", -1);
    g_autofree char *list = g_strjoinv(", ", choices);
    return error_set(error, "\"%s\" is not one of: %s", value, list);
}

static bool check_whole(const char *value, int least, GError **error)
{
    double number;
    if (!units_parse(value, UNIT_NONE, &number, error))
        return false;
    return (number == floor(number) && number >= least && number <= MOST_COUNT) ||
           error_set(error, "\"%s\" is not a whole number from %d to %d", value, least, MOST_COUNT);
}

static bool check_list(const char *value, enum unit_kind kind, GError **error)
{
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    double number;
    for (char **item = items; *item; item++) {
        /* In "2,5Gf" the comma may as well be a decimal one. */
        if (item[1] && g_ascii_isdigit(item[1][0]) && strspn(*item, "0123456789") == strlen(*item))
            return error_set(error,
                             "\"%s\" is ambiguous; write decimals with a point, and give "
                             "each speed of a list its unit",
                             value);
        if (!units_parse(g_strstrip(*item), kind, &number, error))
            return false;
    }
    return true;
}

static bool check_coordinates(const char *value, GError **error)
{
    const char *rest = value;
    int count = 0;
    for (char *end; isfinite(g_ascii_strtod(rest, &end)) && end != rest; rest = end)
        count++;
    return (count == 3 && !rest[strspn(rest, " ")]) ||
           error_set(error, "\"%s\" is not three numbers, such as \"0 1.5 0\"", value);
}

static bool check_value(xmlNode *element, const struct attribute_rule *rule, GError **error)
{
    const char *value = element_get(element, rule->name);
    double number;
    if (!*value)
        return !rule->required || rule->type == ATTRIBUTE_TEXT ||
               error_set(error, "\"\" may not be empty");
    switch (rule->type) {
    case ATTRIBUTE_CHOICE:
        return check_choice(element, rule, value, error);
    case ATTRIBUTE_COUNT:
    case ATTRIBUTE_INDEX:
        return check_whole(value, rule->type == ATTRIBUTE_COUNT, error);
    case ATTRIBUTE_BANDWIDTH:
        return units_parse(value, UNIT_BANDWIDTH, &number, error) &&
               (number > 0 ||
                error_set(error,
                          "\"%s\" would never move a byte; give a bandwidth above zero, "
                          "such as \"10GBps\"",
                          value));
    case ATTRIBUTE_TIME:
        return units_parse(value, UNIT_TIME, &number, error);
    case ATTRIBUTE_SPEEDS:
        return check_list(value, UNIT_SPEED, error);
    case ATTRIBUTE_COORDINATES:
        return check_coordinates(value, error);
    case ATTRIBUTE_PROFILE:
        element_warn(element, "%s is ignored: changes over time are not modelled", rule->name);
        return true;
    default:
        return true;
    }
}

bool schema_refuse_attribute(const struct element_rule *rule, const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (const struct attribute_rule *each = rule->attributes; each && each->name; each++)
        g_ptr_array_add(known, (char *)each->name);
    g_autofree char *nearest = suggestion_for(name, (const char *const *)known->pdata);
    g_autofree char *list = g_strjoinv(", ", (char **)known->pdata);
    return error_set(error, "<%s> has no attribute \"%s\"%s%s", rule->name, name,
                     *nearest ? nearest : "; it has: ", *nearest ? "" : list);
}

bool schema_check_attribute(xmlNode *element, const struct element_rule *rule, const char *name,
                            GError **error)
{
    const struct attribute_rule *attribute = schema_attribute(rule, name);
    if (!attribute)
        return schema_refuse_attribute(rule, name, error);
    return check_value(element, attribute, error) || error_prefix(error, "%s=", attribute->name);
}

static bool check_place(const xmlNode *element, const struct element_rule *rule, GError **error)
{
    if (!rule) {
        const char *known[G_N_ELEMENTS(rules) + 1] = {NULL};
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
            known[i] = rules[i].name;
        g_autofree char *nearest = suggestion_for((const char *)element->name, known);
        return element_error(element, error, "a platform has no element <%s>%s", element->name,
                             nearest);
    }
    if (element->parent->type != XML_ELEMENT_NODE)
        return true;
    g_autofree char *parent = find_among((const char *)element->parent->name, rule->parents);
    return parent || element_error(element, error, "<%s> cannot be inside <%s>; it belongs in: %s",
                                   element->name, element->parent->name,
                                   *rule->parents ? rule->parents : "no other element");
}

static bool check_element(xmlNode *element, GError **error)
{
    const struct element_rule *rule = schema_element(element);
    if (!check_place(element, rule, error))
        return false;
    if (!rule->attributes) {
        element_warn(element, "<%s> is ignored: it is not modelled", element->name);
        return true;
    }
    for (const xmlAttr *each = element->properties; each; each = each->next)
        if (!each->ns && !schema_check_attribute(element, rule, (const char *)each->name, error))
            return element_blame(element, error);
    for (const struct attribute_rule *each = rule->attributes; each->name; each++)
        if (each->required && !element_get(element, each->name))
            return element_error(element, error, "<%s> needs %s=\"...\"", rule->name, each->name);
    FOR_EACH_CHILD(child, element)
    if (!check_element(child, error))
        return false;
    return true;
}

bool document_check(xmlDoc *document, GError **error)
{
    return check_element(xmlDocGetRootElement(document), error);
}
