#include "platform/smpi_config.h"

static void test_keys_override_the_model_in_any_order(void)
{
    g_autoptr(smpi_config) config = smpi_config_new();
    g_assert_true(smpi_config_add(config, "network/TCP_gamma", "100", NULL));
    g_assert_true(smpi_config_add(config, "network/model", "LV08", NULL));
    g_assert_true(smpi_config_add(config, "smpi/running_power", "2Gf", NULL));
    g_assert_true(smpi_config_add(config, "contexts/stack-size", "16", NULL));
    g_assert_true(smpi_config_add(config, "smpi/simulate-computation", "no", NULL));
    struct settings settings;
    settings_init(&settings);
    g_assert_true(smpi_config_apply(config, &settings, SETTING_FROM_USER, NULL));
    g_assert_cmpint(settings.network_tcp_window, ==, 100);
    g_assert_cmpstr(settings.network_latency_factor, ==, "13.01");
    g_assert_cmpfloat(settings.compute_host_speed, ==, 2e9);
    g_assert_cmpint(settings.rank_stack_size, ==, 16384);
    g_assert_cmpint(settings.compute_mode, ==, COMPUTE_OFF);
}

static void test_refusals(void)
{
    g_autoptr(smpi_config) config = smpi_config_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(smpi_config_add(config, "smpi/host-sped", "1", &error));
    g_assert_nonnull(strstr(error->message, "did you mean \"smpi/host-speed\""));
    g_assert_false(smpi_config_add(config, "network/model", "fast", NULL));
    g_assert_false(smpi_config_add(config, "network/crosstraffic", "maybe", NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/smpi-config/order", test_keys_override_the_model_in_any_order);
    g_test_add_func("/smpi-config/refusals", test_refusals);
    return g_test_run();
}
