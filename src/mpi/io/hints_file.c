/* The file of hints that holds for every open. */
#include "base/message.h"
#include "base/text.h"
#include "mpi/io/hints.h"

/* ROMIO itself reads no more than 4,096 bytes. */
enum { LARGEST_FILE = 64 << 10 };

static void add_line(struct info *hints, const char *line, const char *path, int number)
{
    if (line[0] == '#' || line[0] == '\0')
        return;
    g_auto(GStrv) words = g_regex_split_simple("\\s+", line, 0, 0);
    if (g_strv_length(words) != 2)
        message_warn_once("%s:%d: \"%s\" is skipped, as ROMIO skips it: a hint is two words, as in "
                          "\"cb_nodes 4\"",
                          path, number, line);
    else if (!info_get(hints, words[0]))
        info_set(hints, words[0], words[1]);
    else if (!g_str_equal(info_get(hints, words[0]), words[1]))
        hints_report_ignored(words[0], words[1], "an earlier line of the hints file sets it");
}

static struct info *read_hints(const char *path, GError **error)
{
    g_auto(GStrv) lines = text_read_lines(path, LARGEST_FILE, error);
    if (!lines) {
        error_prefix(error, "ROMIO_HINTS: ");
        return NULL;
    }
    struct info *hints = info_new();
    for (int i = 0; lines[i]; i++)
        add_line(hints, lines[i], path, i + 1);
    return hints;
}

const struct info *hints_of_system(GError **error)
{
    static struct info *hints;
    static const char *read_for;
    static const char standard[] = "/etc/romio-hints";
    const char *named = g_intern_string(g_getenv("ROMIO_HINTS"));
    if (hints && named == read_for)
        return hints;
    read_for = named;
    if (named && *named)
        hints = read_hints(named, error);
    else if (mpi.payload && g_file_test(standard, G_FILE_TEST_IS_REGULAR))
        hints = read_hints(standard, error);
    else
        hints = info_new();
    return hints;
}
