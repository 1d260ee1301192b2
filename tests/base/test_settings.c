#include "base/settings.h"

#include <string.h>

static void user_beats_platform(void)
{
    struct settings settings;
    settings_init(&settings);
    g_assert_false(SETTING_IS_GIVEN(&settings, mpi_init_time));
    g_assert_true(settings_set(&settings, "mpi.init_time", "2us", SETTING_FROM_USER, NULL));
    g_assert_true(settings_set(&settings, "mpi.init_time", "5us", SETTING_FROM_PLATFORM, NULL));
    g_assert_cmpint(settings.mpi_init_time, ==, 2000000);
    g_assert_true(SETTING_IS_GIVEN(&settings, mpi_init_time));
}

static void refusals_change_nothing(void)
{
    static const char *const cases[][3] = {
        {"network.modle", "flow", "did you mean \"network.model\"?"},
        {"network.model", "fluid", "is not one of: queue, flow"},
        {"mpi.poll_limit", "0", "too small"},
        {"mpi.poll_limit", "1.5", "not a whole number"},
        {"coll.reduce_bandwidth", "0Bps", "never move a byte"},
        {"coll.two_level", "perhaps", "neither on nor off"}};
    struct settings settings;
    settings_init(&settings);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(
            settings_set(&settings, cases[i][0], cases[i][1], SETTING_FROM_USER, &error));
        g_assert_nonnull(strstr(error->message, cases[i][2]));
    }
    g_assert_cmpint(settings.network_model, ==, NETWORK_QUEUE);
    g_assert_true(settings.coll_two_level);
}

static void keys_are_unique(void)
{
    for (int id = 0; id < SETTING_ROW_COUNT; id++)
        g_assert_true(settings_find(setting_rows[id].key, NULL) == &setting_rows[id]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/settings/user-beats-platform", user_beats_platform);
    g_test_add_func("/settings/refusals-change-nothing", refusals_change_nothing);
    g_test_add_func("/settings/keys-are-unique", keys_are_unique);
    return g_test_run();
}
