#include "platform/node_list.h"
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

static bool append_name(const char *name, void *names, GError **error)
{
    (void)error;
    g_string_append_printf(names, " %s", name);
    return true;
}

/* The names are those of `scontrol show hostnames`, which takes a suffix from Slurm 23.11 on. */
static void test_node_lists(void)
{
    static const char *const cases[][2] = {{"a[1-3]", "a1 a2 a3"},
                                           {"a[08-11],b", "a08 a09 a10 a11 b"},
                                           {"r[0-1]n[1-2]", "r0n1 r0n2 r1n1 r1n2"},
                                           {"a[1-2][3-4]", "a13 a14 a23 a24"},
                                           {"a[1-3] b,,c", "a1 a2 a3 b c"},
                                           {"a[001-3,1,1]", "a001 a002 a003 a1 a1"},
                                           {"a[9-010]", "a9 a10"},
                                           {"[1-2]", "1 2"},
                                           {"a[1,5-6]-ib", "a1-ib a5-ib a6-ib"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *list = g_strdup(cases[i][0]);
        g_autoptr(GString) names = g_string_new(NULL);
        for (char *rest = list, *item; (item = node_list_next_item(&rest));)
            g_assert_true(node_list_expand(item, 9, append_name, names, NULL));
        g_assert_cmpstr(names->str + 1, ==, cases[i][1]);
    }
    const char *const malformed[] = {"a[3-1]",   "a[]",    "a[1",     "a1]",
                                     "a[1,[2]]", "a[x-z]", "a[1,,2]", "a[1-]",
                                     "a[-1]",    "a[1]]",  "a[0-9]",  "a[0-3][0-3]"};
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++) {
        g_autoptr(GString) names = g_string_new(NULL);
        g_assert_false(node_list_expand(malformed[i], 9, append_name, names, NULL));
        g_assert_cmpstr(names->str, ==, "");
    }
}

static void test_lists_in_hostfiles(void)
{
    struct placement_request all = {0};
    expect(three_hosts, all, "h[2-3,10]", "h2.0 h3.0 h10.0");
    expect(three_hosts, all, "h[2-3] slots=2", "h2.0 h2.1 h3.0 h3.1");
    expect(three_hosts, all, "h10:2, me@h[2-3]", "h10.0 h10.1 h2.0 h3.0");
    expect(three_hosts, all, "h3*2,h2 : 1 h10", "h3.0 h3.1 h2.0 h10.0");
    expect(three_hosts, (struct placement_request){.ranks_per_node = 2}, "h[3,2]",
           "h3.0 h3.1 h2.0 h2.1");
    expect(three_hosts, all, "h[2-4]", "*hosts:1: *no host \"h4\"*");
    expect(NULL, all, "nid[001-002] nid001", "node-0.0 node-1.0 node-0.1");
    expect(NULL, all, "left\nnode-[0,2]\nright", "node-1.0 node-0.0 node-2.0 node-3.0");
    expect(NULL, all, "n[1-1025]", "*more than the 1024 nodes*--ranks-per-node*");
    expect(NULL, all, "n[0-999999999999][0-999999999999]", "*names more than 1048576 nodes");
    expect(NULL, all, "n[1-17]:1000000", "*more than 16777216 slots");
    expect(
        "<platform version='4.1'><zone id='z' routing='Full'><host id='a b[1],c:d=e' speed='1f'/>"
        "</zone></platform>",
        all, "a b[1],c:d=e\na b[1],c:d=e : 1\na b[1],c:d=e slots=1",
        "a b[1],c:d=e.0 a b[1],c:d=e.0 a b[1],c:d=e.0");
}

static void test_max_slots(void)
{
    struct placement_request all = {0};
    const char *limited = "h2 slots=1 max_slots=2\nh3 max-slots = 4 slots = 2 port=22";
    expect(three_hosts, all, limited, "h2.0 h3.0 h3.1");
    expect(three_hosts, (struct placement_request){.ranks = 6}, limited,
           "h2.0 h3.0 h3.1 h2.1 h3.0 h3.1");
    expect(three_hosts, (struct placement_request){.ranks = 7}, limited,
           "7 ranks do not fit*max_slots add up to 6");
    expect(three_hosts, (struct placement_request){.ranks = 5}, "h2 max_slots=2\nh3",
           "h2.0 h2.1 h3.0 h3.1 h3.0");
    expect(three_hosts, (struct placement_request){.ranks_per_node = 1}, "h[2-3] max_slots=2",
           "h2.0 h3.0");
    expect(three_hosts, all, "h2 slots=3 max_slots=2", "*has 3 slots, but max_slots=2");
}

/* Even on the default platform, which takes any name. */
static void test_other_syntax_is_no_host(void)
{
    const char *const lines[] = {"n1 4",
                                 "My nodes",
                                 "^n1",
                                 "+n0",
                                 "n1/0*4+n2/0",
                                 "n1;n2",
                                 "\"n1\"",
                                 "n1:2:mlx5_0",
                                 "n{1..4}",
                                 "slots=2",
                                 "=",
                                 ":2",
                                 "n1 slot=2",
                                 "n1 slots=",
                                 "n1:2 slots=2",
                                 "rank 0=n1 slot=1",
                                 "n1(x2)",
                                 "n1:2 binding=user:0,1"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        expect(NULL, (struct placement_request){0}, lines[i], "*hosts:1: *");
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
    g_test_add_func("/placement/node-lists", test_node_lists);
    g_test_add_func("/placement/lists-in-hostfiles", test_lists_in_hostfiles);
    g_test_add_func("/placement/max-slots", test_max_slots);
    g_test_add_func("/placement/other-syntax", test_other_syntax_is_no_host);
    g_test_add_func("/placement/built-in-cluster-grows", test_built_in_cluster_grows);
    return g_test_run();
}
