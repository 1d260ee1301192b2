#include "replay/import/lines.h"

#include "sim/overwrite.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 256 << 20 };

line_reader *lines_open(const char *path, GError **error)
{
    if (!overwrite_spare(path, error))
        return NULL;
    FILE *stream = fopen(path, "re");
    if (!stream) {
        error_set(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    line_reader *lines = g_new(line_reader, 1);
    *lines = (line_reader){path, stream, 0, g_string_new(NULL), g_ptr_array_new()};
    return lines;
}

void lines_close(line_reader *lines)
{
    fclose(lines->stream);
    g_string_free(lines->line, TRUE);
    g_ptr_array_unref(lines->words);
    g_free(lines);
}

char *lines_read(line_reader *lines, GError **error)
{
    static const char mark[] = "\xEF\xBB\xBF";
    GString *line = g_string_truncate(lines->line, 0);
    int byte;
    while ((byte = getc_unlocked(lines->stream)) > 0 && byte != '\n' && byte != '\r' &&
           line->len < LONGEST_LINE)
        g_string_append_c(line, (char)byte);
    lines->number++;
    if (byte == '\r' && (byte = getc_unlocked(lines->stream)) != '\n') {
        ungetc(byte, lines->stream);
        byte = '\n';
    }
    if (ferror(lines->stream))
        error_set(error, "%s", g_strerror(errno));
    else if (byte == 0)
        error_set(error, "this is neither a Farside trace nor UTF-8 text");
    else if (line->len == LONGEST_LINE)
        error_set(error, "the line is longer than the limit of %d MiB", LONGEST_LINE >> 20);
    if (*error) {
        lines_blame(lines, error);
        return NULL;
    }
    if (g_str_has_prefix(line->str, mark))
        g_string_erase(line, 0, sizeof mark - 1);
    return byte == EOF && line->len == 0 ? NULL : g_strstrip(line->str);
}

/* The bytes of the space at `at`, if any. Text pasted from a web page has no-break spaces. */
static size_t space_at(const char *at)
{
    return at[0] == '\xC2' && at[1] == '\xA0' ? 2 : g_ascii_isspace(*at);
}

static char *skip_spaces(char *at)
{
    for (size_t size; (size = space_at(at));)
        at += size;
    return at;
}

static bool says_nothing(const char *rest)
{
    return !*rest || *rest == '#';
}

char *lines_next(line_reader *lines, GError **error)
{
    char *line;
    while ((line = lines_read(lines, error)) && says_nothing(skip_spaces(line)))
        continue;
    return line;
}

unsigned lines_split(line_reader *lines)
{
    g_ptr_array_set_size(lines->words, 0);
    for (char *at = skip_spaces(lines->line->str); !says_nothing(at);) {
        g_ptr_array_add(lines->words, at);
        for (bool quoted = false; *at && (quoted || !space_at(at)); at++)
            if (*at == '"')
                quoted = !quoted;
            else if (quoted && *at == '\\' && at[1])
                at++;
        char *end = at;
        at = skip_spaces(end);
        *end = '\0';
    }
    return lines->words->len;
}

bool lines_blame(const line_reader *lines, GError **error)
{
    return error_prefix(error, "%s:%" G_GINT64_FORMAT ": ", lines->path, lines->number);
}

bool lines_parse_integer(const char *word, int64_t *value)
{
    char *end;
    errno = 0;
    *value = g_ascii_strtoll(word, &end, 10);
    if (end != word && !*end)
        return errno == 0;
    /* Without an exponent, 1.000 could be one or a thousand. */
    double real = g_ascii_strtod(word, &end);
    if (end == word || *end || !strpbrk(word, "eE") || !(fabs(real) < 0x1p63) || real != rint(real))
        return false;
    *value = (int64_t)real;
    return true;
}
