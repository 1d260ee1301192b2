/* A misspelt property is refused, and another tool's is not. */
#include "platform/platform.h"

static char *properties(const char *keys)
{
    g_auto(GStrv) each = g_strsplit(keys, "|", -1);
    g_autofree char *joined = g_strjoinv("' value='4'/><prop id='", each);
    return g_strdup_printf("<prop id='%s' value='4'/>", joined);
}

/* Each argument has ids with '|' between them. A process can load only one platform in full. */
static char *complaint_about(const char *on_zone, const char *on_host, const char *on_disk)
{
    g_autofree char *zone = properties(on_zone), *host = properties(on_host),
                    *disk = properties(on_disk);
    g_autofree char *xml = g_strdup_printf(
        "<platform version='4.1'><zone id='z' routing='Full'>%s<host id='h' speed='1Gf'>%s"
        "<disk id='d' read_bw='1GBps' write_bw='1GBps'>%s</disk></host></zone></platform>",
        zone, host, disk);
    struct settings settings;
    settings_init(&settings);
    g_autoptr(GError) error = NULL;
    platform_load(&(struct platform_request){.xml = xml}, &settings, &error);
    return error ? g_strdup(error->message) : NULL;
}

static void assert_suggests(char *complaint, const char *written, const char *meant)
{
    g_autofree char *pattern = g_strdup_printf("*\"%s\"; did you mean \"%s\"?", written, meant);
    if (!complaint || !g_pattern_match_simple(pattern, complaint))
        g_assert_cmpstr(complaint, ==, pattern);
    g_free(complaint);
}

static void assert_caught(const char *written, const char *meant)
{
    assert_suggests(complaint_about(written, "x", "x"), written, meant);
}

static void test_every_setting(void)
{
    for (int id = 0; id < SETTING_ROW_COUNT; id++) {
        const char *key = setting_rows[id].key;
        g_autofree char *upper = g_ascii_strup(key, -1), *spaced = g_strconcat(" ", key, NULL);
        g_autofree char *flat = g_strdelimit(g_strdup(key), ".", '_');
        g_autofree char *dashed = g_strdelimit(g_strdup(key), "._", '-');
        g_autofree char *prefixed = g_strconcat("farside/", key, NULL);
        g_autofree char *swapped = g_strdup_printf("%c%c%s", key[1], key[0], key + 2);
        const char *forms[] = {upper, spaced, flat, dashed, prefixed, swapped};
        for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
            assert_caught(forms[i], key);
    }
}

static void test_slips(void)
{
    assert_caught("netwrok.message_rate", "network.message_rate");
    assert_caught("netwrok.mesage_rate", "network.message_rate");
    assert_caught("networks.message_rate", "network.message_rate");
    assert_caught("net.message_rate", "network.message_rate");
    assert_caught("nodes.latency", "node.latency");
    assert_caught("fstargets", "fs.targets");
    assert_caught("fs_tragets", "fs.targets");
    assert_caught("fs/targets", "fs.targets");
    assert_caught("gs.targets", "fs.targets");
    assert_caught("fsStripeCount", "fs.stripe_count");
    assert_suggests(complaint_about("x", "remote-disks", "x"), "remote-disks", "remote_disk");
    assert_suggests(complaint_about("x", "x", "Mount"), "Mount", "mount");
}

static void test_strangers(void)
{
    const char *keys = "node_type|pfs_targets|memory|os.type|vm.memory|batsim.type|io_rate|node_id|"
                       "role|network_latency|ram|fs|node_count|wattage_off|gpu.memory|cpu.sockets|"
                       "node_local_bb|mpi_rank|compute_nodes|größe|.|a.|.b";
    g_assert_cmpstr(complaint_about(keys, keys, keys), ==, NULL);
}

static void test_doubtful_ones_warn(void)
{
    if (g_test_subprocess()) {
        g_assert_null(complaint_about("network/model", "lustre.stripe_count", "x"));
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_passed();
    g_test_trap_assert_stderr("*network/model is ignored*Farside's is fs.stripe_count*");
}

static void test_a_recorded_platform_still_loads(void)
{
    struct settings settings;
    settings_init(&settings);
    const char *xml = "<platform version='4.1'><cluster id='c' prefix='n' suffix='' radical='0-1' "
                      "speed='1Gf' bw='1GBps' lat='1us'><prop id='FS.targets' value='4'/></cluster>"
                      "</platform>";
    g_assert_null(platform_load(&(struct platform_request){.xml = xml}, &settings, NULL));
    g_assert_nonnull(platform_load(&(struct platform_request){.xml = xml, .is_recorded = true},
                                   &settings, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/spelling/every-setting", test_every_setting);
    g_test_add_func("/spelling/slips", test_slips);
    g_test_add_func("/spelling/strangers", test_strangers);
    g_test_add_func("/spelling/doubtful", test_doubtful_ones_warn);
    g_test_add_func("/spelling/recorded", test_a_recorded_platform_still_loads);
    return g_test_run();
}
