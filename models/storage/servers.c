#include "models/storage/servers.h"

#include "base/message.h"
#include "base/units.h"
#include "models/storage/relay.h"

enum { MOST_ROUTERS = 65536 };

static bool locate_routers(struct filesystem *filesystem, const struct platform *platform,
                           GError **error)
{
    const char *text = filesystem->settings.fs_routers;
    char *end;
    double count = g_ascii_strtod(text, &end);
    if (*end) {
        filesystem->routers = platform_find_sites(platform, text, error);
        return filesystem->routers != NULL;
    }
    if (!(count >= 0 && count <= MOST_ROUTERS) || count != (int)count)
        return error_set(error, "%s is not a whole number from 0 to %d", text, MOST_ROUTERS);
    if (count > 0)
        filesystem->routers = platform_spread_sites(platform, NULL, (int)count);
    return true;
}

void servers_warn_if_placed(const struct filesystem *filesystem)
{
    if (*filesystem->settings.fs_switches || *filesystem->settings.fs_routers)
        message_warn_once("fs.switches and fs.routers have no effect on a node's own disk, which "
                          "has no servers; see fs.type");
}

bool servers_locate(struct filesystem *filesystem, const struct platform *platform,
                    const char *zone, GError **error)
{
    const struct settings *settings = &filesystem->settings;
    if (filesystem->type->per_node) {
        servers_warn_if_placed(filesystem);
        return true;
    }
    filesystem->home = platform_zone_is_a_part(platform, zone) ? zone : NULL;
    if (*settings->fs_switches) {
        filesystem->switches = platform_find_sites(platform, settings->fs_switches, error);
        if (!filesystem->switches)
            return error_prefix(error, "fs.switches: ");
    }
    if (!locate_routers(filesystem, platform, error))
        return error_prefix(error, "fs.routers: ");
    if (!*settings->fs_routers && (SETTING_IS_GIVEN(settings, fs_router_bandwidth) ||
                                   SETTING_IS_GIVEN(settings, fs_router_latency)))
        message_warn_once("fs.router_bandwidth and fs.router_latency have no effect without "
                          "fs.routers");
    filesystem->is_place_guessed = !filesystem->home && !filesystem->switches &&
                                   !filesystem->routers && platform_has_parts(platform);
    return true;
}

/* Whether the platform says nothing of the network behind the I/O routers. */
static bool has_own_network(const struct filesystem *filesystem)
{
    return filesystem->routers && !filesystem->switches && !filesystem->home;
}

static GArray *one_site(struct platform_site site)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof site), &site, 1);
}

static int add_servers(const struct filesystem *filesystem, struct platform *platform,
                       const char *role, int count)
{
    const struct settings *settings = &filesystem->settings;
    g_autofree char *prefix = g_strjoin("-", filesystem->name, role, NULL);
    g_autoptr(GArray) sites =
        has_own_network(filesystem) ? one_site((struct platform_site){.kind = SITE_APART})
        : filesystem->switches      ? g_array_ref(filesystem->switches)
                                    : platform_spread_sites(platform, filesystem->home, count);
    return platform_add_endpoints(
        platform, prefix, count, sites,
        (struct platform_cable){settings->fs_server_bandwidth, settings->fs_server_latency});
}

/* A router that is a node of the platform is reached over that node's link. */
static struct relay add_router(const struct filesystem *filesystem, struct platform *platform,
                               unsigned index)
{
    struct platform_site site = g_array_index(filesystem->routers, struct platform_site, index);
    struct platform_cable cable = {filesystem->settings.fs_router_bandwidth,
                                   filesystem->settings.fs_router_latency};
    g_autofree char *front = g_strdup_printf("%s-router-%u", filesystem->name, index);
    g_autofree char *back = g_strconcat(front, "-storage", NULL);
    struct relay relay = {.front = site.name ? platform_find_host(platform, site.name) : -1};
    if (relay.front < 0)
        relay.front = platform_add_endpoint(platform, front, site, cable);
    if (has_own_network(filesystem))
        site = (struct platform_site){.kind = SITE_APART};
    relay.back = platform_add_endpoint(platform, back, site, cable);
    return relay;
}

void servers_add(struct filesystem *filesystem, struct platform *platform)
{
    filesystem->first_server =
        add_servers(filesystem, platform, "server", filesystem_server_count(filesystem));
    filesystem->first_metadata_server = add_servers(filesystem, platform, "metadata",
                                                    (int)filesystem->settings.fs_metadata_servers);
    if (!filesystem->routers)
        return;
    int end = platform_host_count(platform);
    GArray *relays = g_array_new(FALSE, FALSE, sizeof(struct relay));
    for (unsigned i = 0; i < filesystem->routers->len; i++) {
        struct relay relay = add_router(filesystem, platform, i);
        g_array_append_val(relays, relay);
    }
    relay_guard(filesystem->first_server, end, relays);
}

void servers_describe(GString *text, const struct filesystem *filesystem,
                      const struct platform *platform)
{
    const struct settings *settings = &filesystem->settings;
    g_autofree char *where = has_own_network(filesystem) ? g_strdup("on a network of their own")
                             : filesystem->switches
                                 ? g_strconcat("on ", settings->fs_switches, NULL)
                                 : platform_describe_spread(platform, filesystem->home);
    g_string_append_printf(text, "    servers are %s\n", where);
    if (!filesystem->routers)
        return;
    bool named = g_array_index(filesystem->routers, struct platform_site, 0).name;
    g_string_append_printf(text, "    behind %u I/O router%s at %s, %s%s\n",
                           filesystem->routers->len, filesystem->routers->len == 1 ? "" : "s",
                           units_format(settings->fs_router_bandwidth, UNIT_BANDWIDTH).text,
                           named ? "on " : "spread among the nodes",
                           named ? settings->fs_routers : "");
}
