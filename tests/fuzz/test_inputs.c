/* The fuzzers' seeds, and the inputs that once broke a parser. Those named bad-* must be refused
 * with a message, and the others accepted. */
#include "fuzz/parsers.h"

static void parse_all(const void *data)
{
    const struct parser *parser = data;
    const char *folder = g_test_get_filename(G_TEST_DIST, "inputs", parser->name, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(listing);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GError) error = NULL;
        g_test_message("%s", path);
        bool accepted = parser->parse(path, &error);
        if (g_str_has_prefix(name, "bad-"))
            g_assert_nonnull(error);
        else
            g_assert_no_error(error);
        g_assert_true(accepted == !error);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const struct parser *parser = parsers; parser->name; parser++) {
        g_autofree char *name = g_strconcat("/inputs/", parser->name, NULL);
        g_test_add_data_func(name, parser, parse_all);
    }
    return g_test_run();
}
