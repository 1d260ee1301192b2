#include "studies/calibrate/command_line.h"

#include "studies/calibrate/input.h"

#include <string.h>

struct reader {
    const struct command_line_syntax *syntax;
    char *fields;
    const char *refusal;
};

static const struct command_line_option unknown = {.refusal = "is not modelled"};

static bool has_name(const struct command_line_option *option, const char *name)
{
    g_autofree char *whole = g_strdup_printf("(?i)^(--)?(%s)$", option->names);
    return *option->names && input_matches(g_intern_string(whole), name);
}

static const struct command_line_option *find(const struct command_line_syntax *syntax, char letter,
                                              const char *name)
{
    for (size_t i = 0; i < syntax->count; i++) {
        const struct command_line_option *each = &syntax->options[i];
        if (letter ? strchr(each->letters, letter) != NULL : has_name(each, name))
            return each;
    }
    return &unknown;
}

/* Sizes have binary units of one letter. */
static int64_t number_of(const char *text)
{
    static const char units[] = "kmgt";
    char *end;
    int64_t number = g_ascii_strtoll(text, &end, 10);
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    return CLAMP(number, -1, INT64_MAX >> shift) * ((int64_t)1 << shift);
}

/* Either `letter` or `name` is given. `value` is NULL for a bare flag. */
static void apply(struct reader *reader, char letter, const char *name, const char *value)
{
    const struct command_line_option *option = find(reader->syntax, letter, name);
    void *field = reader->fields + option->offset;
    if (option->field == COMMAND_LINE_NUMBER)
        *(int64_t *)field = value ? number_of(value) : 1;
    if (option->field == COMMAND_LINE_TEXT)
        *(const char **)field = g_intern_string(value);
    if (!option->refusal || reader->refusal || (g_strcmp0(value, "0") == 0 && option != &unknown))
        return;
    g_autofree char *typed = letter ? g_strdup_printf("-%c", letter) : g_strdup(name);
    g_autofree char *refusal =
        g_strdup_printf("%s's %s %s", reader->syntax->program, typed, option->refusal);
    reader->refusal = g_intern_string(refusal);
}

static void apply_assignment(struct reader *reader, const char *text, const char *otherwise)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (parts[0])
        apply(reader, 0, parts[0], parts[1] ? parts[1] : otherwise);
}

static void apply_letter(struct reader *reader, char letter, const char *value)
{
    if (letter != 'O') {
        apply(reader, letter, NULL, value);
        return;
    }
    g_auto(GStrv) directives = g_strsplit(value ? value : "", ",", -1);
    for (char **directive = directives; *directive; directive++)
        apply_assignment(reader, *directive, NULL);
}

/* A group such as -vFe, -t1m or -e=0. Returns whether it took `next` as its value. */
static bool apply_letters(struct reader *reader, const char *letters, const char *next)
{
    for (const char *at = letters; *at; at++) {
        bool needs_value = strchr(reader->syntax->letters_with_values, *at);
        if (needs_value || at[1] == '=') {
            apply_letter(reader, *at, at[1] ? at + 1 + (at[1] == '=') : next);
            return !at[1];
        }
        apply_letter(reader, *at, NULL);
    }
    return false;
}

const char *command_line_read(const struct command_line_syntax *syntax, const char *line,
                              void *fields)
{
    struct reader *reader = &(struct reader){syntax, fields, NULL};
    /* Some builds quote each word, and none tells a space within a word from one between two. */
    g_autofree char *bare = g_strdelimit(g_strdup(line), "'\"", ' ');
    g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(bare), 0, 0);
    for (char **word = words; *word; word++) {
        const char *next = word[1];
        if (g_str_has_prefix(*word, "--"))
            apply_assignment(reader, *word, next && !input_matches("^-\\D", next) ? next : NULL);
        else if (**word == '-' && g_ascii_isalpha((*word)[1]))
            word += apply_letters(reader, *word + 1, next) && next;
    }
    return reader->refusal;
}
