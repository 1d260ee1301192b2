#include "base/text.h"

#include <string.h>
#include <unistd.h>

static char **read_as_saved(const char *bytes, gssize length, GError **error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_file_set_contents(path, bytes, length, NULL);
    char **lines = text_read_lines(path, 100, error);
    unlink(path);
    return lines;
}

static void lines_as_editors_save_them(void)
{
    static const char *const expected[] = {"a b", "", "c", NULL};
    static const char *const forms[] = {"a b\n\nc\n", "a b\r\n\r\nc\r\n", "a b\r\rc",
                                        "\xEF\xBB\xBF a b \n\t\nc"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_auto(GStrv) lines = read_as_saved(forms[i], -1, NULL);
        g_assert_cmpstrv(lines, expected);
    }
}

static void refusals(void)
{
    g_autoptr(GError) wide = NULL, endless = NULL;
    g_assert_null(read_as_saved("a\nb\0", 4, &wide));
    g_assert_nonnull(strstr(wide->message, ":2: this is not UTF-8"));
    g_assert_null(text_read_lines("/dev/zero", 100, &endless));
    g_assert_nonnull(strstr(endless->message, "larger than the limit of 100 bytes"));
}

static void csv_fields_stay_text(void)
{
    static const char *const cases[][2] = {{"plain", "plain"},     {"-1.5", "-1.5"},
                                           {"=1+1", "'=1+1"},      {"@x,y", "\"'@x,y\""},
                                           {"a\"b", "\"a\"\"b\""}, {"", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) row = g_string_new(NULL);
        text_append_csv(row, cases[i][0]);
        g_assert_cmpstr(row->str, ==, cases[i][1]);
    }
}

static void nearest_word(void)
{
    static const char *const known[] = {"replay", "report", NULL};
    g_assert_cmpstr(text_nearest("reprot", known), ==, "report");
    g_assert_null(text_nearest("banana", known));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/lines-as-editors-save-them", lines_as_editors_save_them);
    g_test_add_func("/text/refusals", refusals);
    g_test_add_func("/text/csv-fields-stay-text", csv_fields_stay_text);
    g_test_add_func("/text/nearest-word", nearest_word);
    return g_test_run();
}
