#include "launch/others.h"

#include "launch/binary.h"

enum { MOST_RANKS = 1 << 20, WORDS_BEFORE_PROGRAM = 3 };

static bool begins_program(char **words)
{
    return g_str_equal(words[0], ":") && words[1] &&
           (g_str_equal(words[1], "-n") || g_str_equal(words[1], "-np"));
}

unsigned others_begin_at(char **command)
{
    unsigned count = 1;
    while (command[count] && !begins_program(command + count))
        count++;
    return count;
}

static void append_quoted(GString *text, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", quoted);
}

/* Its ranks, its path and its words. */
static char *describe_program(char **words, unsigned *count, GError **error)
{
    if (!words[2] || !g_ascii_string_to_signed(words[2], 10, 1, MOST_RANKS, NULL, NULL) ||
        !words[WORDS_BEFORE_PROGRAM]) {
        error_set(error,
                  "a further program is given as ': -n RANKS PROGRAM', with 1 or more ranks");
        return NULL;
    }
    char **command = words + WORDS_BEFORE_PROGRAM;
    g_autoptr(binary) program = binary_find_program(command[0], error);
    if (!program)
        return NULL;
    GString *text = g_string_new(words[2]);
    append_quoted(text, program->path);
    *count = WORDS_BEFORE_PROGRAM + others_begin_at(command);
    for (unsigned i = WORDS_BEFORE_PROGRAM; i < *count; i++)
        append_quoted(text, words[i]);
    return g_string_free(text, FALSE);
}

char *others_describe(char **rest, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned count; *rest; rest += count) {
        g_autofree char *program = describe_program(rest, &count, error);
        if (!program)
            return NULL;
        append_quoted(text, program);
    }
    return g_strdup(text->str);
}
