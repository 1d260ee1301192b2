#include "base/output.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

/* A limit on file size fails a write as a full disk does. */
static void failed_write_keeps_the_old_file(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_assert_true(output_write(path, "old", NULL));

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    bool written = output_write(path, "longer than the limit", NULL);
    setrlimit(RLIMIT_FSIZE, &before);
    g_assert_false(written);
    assert_holds(path, "old");

    g_assert_true(output_write(path, "new", NULL));
    assert_holds(path, "new");
    unlink(path);
    g_assert_cmpint(rmdir(folder), ==, 0);
}

static void bad_paths_are_found_early(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(output_check("/no/such/folder/x.json", &error));
    g_assert_nonnull(strstr(error->message, "cannot write /no/such/folder/x.json"));
    g_assert_false(output_check(g_get_tmp_dir(), NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/output/failed-write-keeps-the-old-file", failed_write_keeps_the_old_file);
    g_test_add_func("/output/bad-paths-are-found-early", bad_paths_are_found_early);
    return g_test_run();
}
