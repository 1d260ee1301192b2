#include "base/units.h"

#include <string.h>

static void values(void)
{
    static const struct {
        const char *text;
        enum unit_kind kind;
        double value;
    } cases[] = {{"4MiB", UNIT_SIZE, 4194304},
                 {"512kB", UNIT_SIZE, 512000},
                 {"1EB", UNIT_SIZE, 1e18},
                 {"100Gbps", UNIT_BANDWIDTH, 12.5e9},
                 {" 2 GiBps ", UNIT_BANDWIDTH, 0x1p31},
                 {"1.25E8", UNIT_BANDWIDTH, 1.25e8},
                 {"0.3us", UNIT_TIME, 3e-7},
                 {"2m", UNIT_TIME, 120},
                 {"2ms", UNIT_TIME, 0.002},
                 {"50Gf", UNIT_SPEED, 5e10},
                 {"3megaflops", UNIT_SPEED, 3e6}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value = 0;
        g_assert_true(units_parse(cases[i].text, cases[i].kind, &value, NULL));
        g_assert_cmpfloat_with_epsilon(value / cases[i].value, 1, 1e-15);
    }
}

static void refusals(void)
{
    static const struct {
        const char *text;
        enum unit_kind kind;
        const char *told;
    } cases[] = {{"10GB", UNIT_BANDWIDTH, "is a size, not a bandwidth; did you mean \"10GBps\"?"},
                 {"10GB/s", UNIT_BANDWIDTH, "did you mean \"10GBps\"?"},
                 {"4M", UNIT_SIZE, "did you mean \"4MiB\"?"},
                 {"1,5us", UNIT_TIME, "is not a time"},
                 {"-1s", UNIT_TIME, "is negative"},
                 {"nan", UNIT_NONE, "is not a plain number"},
                 {"", UNIT_SIZE, "is not a size"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value;
        g_autoptr(GError) error = NULL;
        g_assert_false(units_parse(cases[i].text, cases[i].kind, &value, &error));
        g_assert_nonnull(strstr(error->message, cases[i].told));
    }
}

static void formats(void)
{
    static const struct {
        double value;
        enum unit_kind kind;
        const char *text;
    } cases[] = {{1572864, UNIT_SIZE, "1.5 MiB"},
                 {12.5e9, UNIT_BANDWIDTH, "12.5 GB/s"},
                 {0.00123456, UNIT_TIME, "1.235 ms"},
                 {0, UNIT_TIME, "0 s"},
                 {86400, UNIT_TIME, "86400 s"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct units_text shown = units_format(cases[i].value, cases[i].kind);
        g_assert_cmpstr(shown.text, ==, cases[i].text);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/units/values", values);
    g_test_add_func("/units/refusals", refusals);
    g_test_add_func("/units/formats", formats);
    return g_test_run();
}
