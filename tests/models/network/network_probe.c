/* Drives the network model without MPI.
 * Usage: network_probe send|ways|routes|simgrid-routes PLATFORM SERVERS [KEY=VALUE...]
 * SERVERS is their number, or a list of switches that get one each.
 * send reads lines of "START_NS FROM FROM_CORE TO TO_CORE BYTES", and prints what happens.
 * ways prints some of the ways between each two hosts, and routes the static one. */
#include "models/network/network.h"
#include "models/node/node.h"

#include <stdio.h>

static struct platform *platform;

static void on_sent(void *index)
{
    printf("sent %d %.12f\n", GPOINTER_TO_INT(index), time_to_seconds(engine_now()));
}

static void on_arrived(void *index)
{
    printf("arrived %d %.12f\n", GPOINTER_TO_INT(index), time_to_seconds(engine_now()));
    g_autoptr(GArray) parts = path_parts(engine.path);
    for (unsigned i = 0; i < parts->len; i++) {
        struct path_part part = g_array_index(parts, struct path_part, i);
        printf("%s %d %.12f\n", cause_name(part.cause), GPOINTER_TO_INT(index),
               time_to_seconds(part.duration));
    }
}

static void on_link_use(const struct link_use_event *use, void *context)
{
    (void)context;
    printf("use %d %.12f %.12f %ld %.17g\n", use->link, time_to_seconds(use->start),
           time_to_seconds(use->end), use->bytes, platform_link(platform, use->link)->bandwidth);
}

static void on_transfer(const struct transfer_event *transfer, void *context)
{
    (void)context;
    printf("reported %d %ld\n", transfer->from.host, transfer->bytes);
}

static bool is_server(int64_t host)
{
    return !platform_host(platform, (int)host)->cluster;
}

static void start(void *transfer)
{
    network_send(transfer);
    g_free(transfer);
}

static void send_all(void)
{
    char line[256];
    for (int index = 0; fgets(line, sizeof line, stdin); index++) {
        int64_t field[6];
        char *rest = line;
        for (int i = 0; i < 6; i++)
            field[i] = g_ascii_strtoll(rest, &rest, 10);
        struct transfer transfer = {
            .from = {(int)field[1], (int)field[2], -1},
            .to = {(int)field[3], (int)field[4], -1},
            .bytes = field[5],
            .traffic = is_server(field[1]) || is_server(field[3]) ? TRAFFIC_STORAGE : TRAFFIC_P2P,
            .sent = CALLBACK(on_sent, GINT_TO_POINTER(index)),
            .arrived = CALLBACK(on_arrived, GINT_TO_POINTER(index))};
        engine_after(field[0] * TIME_NANOSECOND, CAUSE_COMPUTE,
                     CALLBACK(start, g_memdup2(&transfer, sizeof transfer)));
    }
    link_use_event_observe(on_link_use, NULL);
    transfer_event_observe(on_transfer, NULL);
    network_run_engine();
}

static void print_route(int from, int to, sim_time latency, const int *links, int count)
{
    printf("%d %d %ld", from, to, latency);
    for (int i = 0; i < count; i++) {
        const struct platform_link *link = platform_link(platform, links[i]);
        printf(" %s:%g:%ld:%d", link->name, link->bandwidth, link->latency, link->shared);
    }
    putchar('\n');
}

static void print_routes(void)
{
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(int));
    int count = platform_host_count(platform);
    for (int pair = 0; pair < count * count; pair++) {
        sim_time latency;
        platform_route(platform, pair / count, pair % count, links, &latency);
        print_route(pair / count, pair % count, latency, (int *)links->data, (int)links->len);
    }
}

static void print_ways(void)
{
    enum { WAYS = 12 };
    int count = platform_host_count(platform), links[PLATFORM_LONGEST_COMPUTED];
    for (int way = 0; way < count * count * WAYS; way++) {
        struct route_ends ends = {way / WAYS / count, way / WAYS % count, 0, 0};
        sim_time latency;
        int length = platform_compute_route(platform, &ends, (uint32_t)way + 1, links, &latency);
        g_assert_cmpint(length, <=, platform_longest_other_route(platform));
        if (length > 0)
            print_route(ends.from, ends.to, latency, links, length);
    }
}

static bool add_servers(const char *text, GError **error)
{
    char *rest;
    int count = (int)g_ascii_strtoll(text, &rest, 10);
    g_autoptr(GArray) sites = *rest ? platform_find_sites(platform, text, error)
                                    : platform_spread_sites(platform, NULL, count);
    if (sites)
        platform_add_endpoints(platform, "server", (int)sites->len, sites,
                               (struct platform_cable){1e9, 5 * TIME_MICROSECOND});
    return sites != NULL;
}

static bool set_up(int argc, char **argv, GError **error)
{
    static struct settings settings;
    settings_init(&settings);
    for (int i = 4; i < argc; i++) {
        g_auto(GStrv) sides = g_strsplit(argv[i], "=", 2);
        if (!settings_set(&settings, sides[0], sides[1], SETTING_FROM_USER, error))
            return false;
    }
    struct platform_request request = {.name = argv[2],
                                       .always_simgrid = g_str_equal(argv[1], "simgrid-routes")};
    platform = platform_load(&request, &settings, error);
    return platform && add_servers(argv[3], error) && node_init(platform, &settings, error) &&
           network_init(platform, &settings, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc < 4 || !set_up(argc, argv, &error)) {
        fprintf(stderr, "%s\n", error ? error->message : "too few arguments");
        return 1;
    }
    if (g_str_equal(argv[1], "send"))
        send_all();
    else if (g_str_equal(argv[1], "ways"))
        print_ways();
    else
        print_routes();
    return 0;
}
