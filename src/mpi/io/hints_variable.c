/* Cray's MPICH_MPIIO_HINTS: PATTERN:KEY=VALUE[:KEY=VALUE...][,PATTERN:...]. */
#include "base/message.h"
#include "mpi/io/hints.h"

#include <fnmatch.h>

/* A value that has colons or commas stands between two #. That of cb_config_list may do without. */
static const char pattern_syntax[] = "\\s*([^:,=]*[^:,=\\s])\\s*(?=:)";
static const char hint_syntax[] = ":\\s*(?|(\\w+)\\s*=\\s*#([^#]+)#"
                                  "|(cb_config_list)\\s*=\\s*([^:,=\\s]+:(?:\\*|\\d+))"
                                  "|(\\w+)\\s*=\\s*([^:,=#\\s]+))[:\\s]*?(?=:\\s*\\w|,|$)";

/* If the text starts with that syntax, moves past it, and returns the match and its groups. */
static char **take(const char **text, const char *syntax)
{
    g_autoptr(GRegex) regex = g_regex_new(syntax, G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, *text, 0, &match))
        return NULL;
    char **groups = g_match_info_fetch_all(match);
    *text += strlen(groups[0]);
    return groups;
}

static bool refuse(const char *rest, const char *expected, GError **error)
{
    return error_set(error,
                     HINTS_VARIABLE
                     ": expected %s at \"%s\"\n  it is written as in "
                     "\"*:cb_nodes=8:romio_ds_write=disable,*.nc:striping_factor=4\"",
                     expected, rest);
}

/* These come with text that is pasted from a page, and would quietly match no file. */
static bool has_stray_character(const char *pattern)
{
    return !g_utf8_validate(pattern, -1, NULL) ||
           g_regex_match_simple("[\"'\\p{Pi}\\p{Pf}\\p{Cf}\\xa0]", pattern, 0, 0);
}

static bool take_entry(const char **text, const char *name, struct info *hints, GError **error)
{
    g_auto(GStrv) pattern = take(text, pattern_syntax);
    if (!pattern)
        return refuse(*text, "a pattern of file names and a colon", error);
    if (has_stray_character(pattern[1]))
        return refuse(pattern[1], "a pattern with no quotation mark or invisible character", error);
    bool matches = fnmatch(pattern[1], name, 0) == 0;
    while (**text == ':') {
        g_auto(GStrv) hint = take(text, hint_syntax);
        if (!hint)
            return refuse(*text + 1, "KEY=VALUE", error);
        if (matches && !info_get(hints, hint[1]))
            info_set(hints, hint[1], hint[2]);
    }
    return true;
}

struct info *hints_of_variable(const char *text, const char *name, GError **error)
{
    struct info *hints = info_new();
    while (*(text += strspn(text, ", \t\r\n")))
        if (!take_entry(&text, name, hints, error)) {
            info_free(hints);
            return NULL;
        }
    return hints;
}
