#include "platform/placement.h"

#include <glib/gstdio.h>

static const char three_hosts[] =
    "<platform version='4.1'><cluster id='c' prefix='h' suffix='' radical='2,3,10' core='2' "
    "speed='1Gf' bw='1GBps' lat='1us'/></platform>";

static struct platform *load(struct platform_request request)
{
    struct settings settings;
    settings_init(&settings);
    return platform_load(&request, &settings, NULL);
}

/* `expected` is "host.core" for each rank, or a pattern for the error. */
static void expect(const char *xml, struct placement_request request, const char *hostfile,
                   const char *expected)
{
    const struct platform *platform = load((struct platform_request){.xml = xml});
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "hosts", NULL);
    if (hostfile && g_file_set_contents(path, hostfile, -1, NULL))
        request.hostfile = path;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) places = placement_make(platform, &request, &error);
    g_remove(path);
    g_rmdir(folder);
    g_autoptr(GString) text = g_string_new(error ? error->message : "");
    for (unsigned i = 0; places && i < places->len; i++) {
        struct place place = g_array_index(places, struct place, i);
        g_string_append_printf(text, "%s%s.%d", i ? " " : "",
                               platform_host(platform, place.host)->name, place.core);
    }
    if (!g_pattern_match_simple(expected, text->str))
        g_assert_cmpstr(text->str, ==, expected);
}

static void test_rules(void)
{
    expect(three_hosts, (struct placement_request){.ranks = 3}, NULL, "h2.0 h2.1 h3.0");
    expect(three_hosts,
           (struct placement_request){.ranks = 2, .ranks_per_node = 1, .first_host = 1}, NULL,
           "h3.0 h10.0");
    expect(three_hosts, (struct placement_request){.ranks = 4, .smpi_rule = true}, NULL,
           "h10.0 h2.0 h3.0 h10.1");
    expect(three_hosts, (struct placement_request){.ranks = 7}, NULL,
           "7 ranks do not fit*--ranks-per-node 3");
}

static void test_hostfiles(void)
{
    struct placement_request all = {0};
    expect(three_hosts, all, "h10:2\r\n\n# spare\nh2 slots=1", "h10.0 h10.1 h2.0");
    expect(three_hosts, (struct placement_request){.ranks = 3}, "h3\nh2\n", "h3.0 h2.0 h3.1");
    expect(NULL, all, "left:2\nright\n", "node-0.0 node-0.1 node-1.0");
    expect(three_hosts, all, "h2\nmissing\n", "*hosts:2: *no host \"missing\"*");
    expect(three_hosts, all, "h2:0\n", "*hosts:1: \"0\" is not a number of slots*");
    expect(three_hosts, all, "\n", "*names no host*");
}

static void test_built_in_cluster_grows(void)
{
    g_assert_cmpint(platform_host_count(load((struct platform_request){.ranks = 1})), ==, 1024);
    g_assert_cmpint(platform_host_count(load((struct platform_request){.ranks = 1 << 20})), ==,
                    16384);
    g_assert_null(load((struct platform_request){.ranks = 1 << 21, .ranks_per_node = 1}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/rules", test_rules);
    g_test_add_func("/placement/hostfiles", test_hostfiles);
    g_test_add_func("/placement/built-in-cluster-grows", test_built_in_cluster_grows);
    return g_test_run();
}
