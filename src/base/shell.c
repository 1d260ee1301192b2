#include "base/shell.h"

#include <stdbool.h>
#include <string.h>

/* zsh expands a word that begins with "=". */
static bool is_plain(const char *word)
{
    return *word && *word != '=' &&
           !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=.,:/+@")];
}

static void append_quoted(GString *command, const char *begin, const char *end)
{
    g_autofree char *text = g_strndup(begin, (size_t)(end - begin)), *quoted = g_shell_quote(text);
    g_string_append(command, quoted);
}

void shell_append(GString *command, const char *word)
{
    if (command->len > 0)
        g_string_append_c(command, ' ');
    if (is_plain(word)) {
        g_string_append(command, word);
        return;
    }
    /* JSON and HTML would replace a byte that is not UTF-8, and so name another file. */
    const char *end;
    for (; !g_utf8_validate(word, -1, &end); word = end + 1) {
        append_quoted(command, word, end);
        g_string_append_printf(command, "\"$(printf '\\%o')\"", (unsigned char)*end);
    }
    append_quoted(command, word, end);
}

char *shell_join(char *const *words)
{
    GString *command = g_string_new(NULL);
    for (; *words; words++)
        shell_append(command, *words);
    return g_string_free(command, FALSE);
}

char **words_join(char *const *const *lists, size_t count)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < count; i++)
        if (lists[i])
            g_strv_builder_addv(builder, (const char **)lists[i]);
    return g_strv_builder_end(builder);
}
