#include "platform/computed.h"
#include "platform/placement.h"

static bool is_built_in(const struct platform_request *request)
{
    return !request->xml && (!request->name || g_str_equal(request->name, PLATFORM_BUILT_IN));
}

static xmlDoc *read_document(const struct platform_request *request, GError **error)
{
    if (request->xml)
        return document_read(request->name ? request->name : "platform", request->xml, error);
    if (is_built_in(request)) {
        g_autofree char *xml = built_in_xml(request->ranks, request->ranks_per_node, error);
        return xml ? document_read("the built-in cluster", xml, error) : NULL;
    }
    g_autofree char *path = platform_find_file(request->name, error);
    return path ? document_read(path, NULL, error) : NULL;
}

/* A trace's platform replays as it was recorded, without its changes over time. */
static bool prepare(struct platform *platform, xmlDoc *document,
                    const struct platform_request *request, GError **error)
{
    changes_collect(xmlDocGetRootElement(document), &platform->changes);
    if (!document_upgrade(document, error))
        return false;
    for (const char *const *edit = request->edits; edit && *edit; edit++)
        if (!document_edit(document, *edit, error))
            return false;
    changes_collect(xmlDocGetRootElement(document), &platform->changes);
    if (request->is_recorded)
        changes_forget(&platform->changes);
    return document_check(document, error);
}

static struct platform *platform_new(const char *name)
{
    struct platform *platform = g_new(struct platform, 1);
    *platform =
        (struct platform){.name = g_strdup(name ? name : PLATFORM_BUILT_IN),
                          .texts = g_string_chunk_new(4096),
                          .hosts = g_ptr_array_new_with_free_func(g_free),
                          .host_index = g_hash_table_new(g_str_hash, g_str_equal),
                          .clusters = g_ptr_array_new_with_free_func(g_free),
                          .scopes = g_ptr_array_new_with_free_func(g_free),
                          .routers = g_array_new(FALSE, FALSE, sizeof(struct named_router)),
                          .zones = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                          .endpoints = g_array_new(FALSE, FALSE, sizeof(struct endpoint)),
                          .added_links = g_ptr_array_new()};
    return platform;
}

/* Frees a platform that failed to load. */
static void discard(struct platform *platform)
{
    changes_forget(&platform->changes);
    g_free(platform->name);
    g_string_chunk_free(platform->texts);
    g_ptr_array_unref(platform->hosts);
    g_hash_table_unref(platform->host_index);
    g_ptr_array_unref(platform->clusters);
    g_ptr_array_unref(platform->scopes);
    g_array_unref(platform->routers);
    g_hash_table_unref(platform->zones);
    g_array_unref(platform->endpoints);
    g_ptr_array_unref(platform->added_links);
    g_free(platform);
}

/* The platform's <cluster>, if there is just one and its routes follow from its shape alone. */
static const xmlNode *computable_cluster(const struct platform *platform, xmlNode *root)
{
    const xmlNode *cluster = NULL;
    for (xmlNode *each = root; each; each = element_next(each)) {
        if (element_has(each, "src"))
            return NULL;
        if (element_is(each, "cluster"))
            cluster = each;
    }
    bool is_plain = cluster && platform->clusters->len == 1 &&
                    !element_has(cluster, "limiter_link") &&
                    platform_cluster(platform, 0)->topology != TOPOLOGY_TORUS;
    return is_plain ? cluster : NULL;
}

static struct router *computed_router_new(const struct platform_cluster *cluster,
                                          const xmlNode *element)
{
    switch (cluster->topology) {
    case TOPOLOGY_DRAGONFLY:
        return dragonfly_router_new(cluster, element);
    case TOPOLOGY_HYPERCUBE:
        return hypercube_router_new(cluster, element);
    default:
        return tree_router_new(cluster, element);
    }
}

static bool connect_hosts(struct platform *platform, xmlNode *root, bool always_simgrid,
                          const struct settings *settings, GError **error)
{
    const xmlNode *element = always_simgrid ? NULL : computable_cluster(platform, root);
    if (!wiring_apply(platform, element != NULL, settings, error))
        return false;
    struct router *router = element ? computed_router_new(platform_cluster(platform, 0), element)
                                    : simgrid_router_new(platform, root, error);
    if (!router)
        return false;
    platform->router = router;
    platform->file_link_count =
        router->link_count + (platform_card_count(platform) - 1) * router->host_link_count;
    platform->links = g_new0(struct platform_link, (gsize)platform->file_link_count);
    return true;
}

struct platform *platform_load(const struct platform_request *request, struct settings *settings,
                               GError **error)
{
    g_autoptr(xmlDoc) document = read_document(request, error);
    if (!document)
        return NULL;
    xmlNode *root = xmlDocGetRootElement(document);
    struct platform *platform = platform_new(request->name);
    if (!prepare(platform, document, request, error) || !inventory_read(platform, root, error) ||
        !spelling_check(root, request->is_recorded, error) ||
        !properties_apply(platform, root, settings, error) ||
        !placement_check_scatter(settings, error) ||
        !connect_hosts(platform, root, request->always_simgrid, settings, error)) {
        discard(platform);
        return NULL;
    }
    platform->xml = is_built_in(request) ? NULL : document_text(document);
    return platform;
}

const char *platform_name(const struct platform *platform)
{
    return platform->name;
}

const char *platform_xml(const struct platform *platform)
{
    return platform->xml;
}

int platform_host_count(const struct platform *platform)
{
    return (int)platform->hosts->len;
}

const struct platform_host *platform_host(const struct platform *platform, int host)
{
    return platform->hosts->pdata[host];
}

int platform_find_host(const struct platform *platform, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(platform->host_index, name)) - 1;
}

int platform_cluster_count(const struct platform *platform)
{
    return (int)platform->clusters->len;
}

const struct platform_cluster *platform_cluster(const struct platform *platform, int cluster)
{
    return platform->clusters->pdata[cluster];
}

int platform_scope_count(const struct platform *platform)
{
    return (int)platform->scopes->len;
}

const struct platform_scope *platform_scope(const struct platform *platform, int scope)
{
    return platform->scopes->pdata[scope];
}

bool platform_is_built_in(const struct platform *platform)
{
    return !platform->xml;
}
