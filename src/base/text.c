#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Reads in pieces, so that a pipe works and an endless file is refused at the limit. */
static bool read_all(const char *path, size_t limit, GString *text, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    char piece[BUFSIZ];
    size_t got;
    while (text->len <= limit && (got = fread(piece, 1, sizeof piece, file)) > 0)
        g_string_append_len(text, piece, (gssize)got);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return error_set(error, "cannot read %s: %s", path, g_strerror(failure));
    if (text->len > limit)
        return error_set(error, "%s is larger than the limit of %zu bytes", path, limit);
    return true;
}

static GPtrArray *split_lines(const char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        g_ptr_array_add(lines, g_strstrip(g_strndup(text, length)));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return lines;
}

char **text_read_lines(const char *path, size_t limit, GError **error)
{
    static const char mark[] = "\xEF\xBB\xBF";
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_all(path, limit, text, error))
        return NULL;
    const char *valid_end;
    if (!g_utf8_validate_len(text->str, text->len, &valid_end)) {
        int line = 1;
        for (const char *at = text->str; at < valid_end; at++)
            line += *at == '\n';
        error_set(error, "%s:%d: this is not UTF-8 text; save the file as UTF-8", path, line);
        return NULL;
    }
    size_t skipped = g_str_has_prefix(text->str, mark) ? strlen(mark) : 0;
    GPtrArray *lines = split_lines(text->str + skipped);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

size_t text_distance(const char *a, const char *b)
{
    size_t width = strlen(b) + 1, i = 0;
    g_autofree size_t *last_rows = g_new0(size_t, 3 * width);
    for (size_t j = 0; j < width; j++)
        last_rows[j] = j;
    for (; a[i]; i++) {
        const size_t *above = last_rows + i % 3 * width, *older = last_rows + (i + 2) % 3 * width;
        size_t *row = last_rows + (i + 1) % 3 * width;
        row[0] = i + 1;
        for (size_t j = 1; j < width; j++) {
            row[j] =
                MIN(above[j - 1] + !same_letter(a[i], b[j - 1]), MIN(above[j], row[j - 1]) + 1);
            if (i > 0 && j > 1 && same_letter(a[i], b[j - 2]) && same_letter(a[i - 1], b[j - 1]))
                row[j] = MIN(row[j], older[j - 2] + 1);
        }
    }
    return last_rows[i % 3 * width + width - 1];
}

const char *text_nearest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t bound = strlen(word) / 3 + 2;
    for (; *known; known++) {
        size_t distance = text_distance(word, *known);
        if (distance < bound) {
            bound = distance;
            nearest = *known;
        }
    }
    return nearest;
}

bool text_split_assignment(const char *text, char **key, char **value, GError **error)
{
    const char *sign = strchr(text, '=');
    if (!sign || sign == text)
        return error_set(error, "\"%s\" is not of the form KEY=VALUE", text);
    *key = g_strstrip(g_strndup(text, (size_t)(sign - text)));
    *value = g_strstrip(g_strdup(sign + 1));
    return true;
}

static bool reads_as_formula(const char *field)
{
    if (!*field || !strchr("=+-@\t\r", *field))
        return false;
    char *end;
    g_ascii_strtod(field, &end);
    return *end != '\0';
}

void text_append_csv(GString *row, const char *field)
{
    const char *quote = strpbrk(field, ",;\"\r\n\t") ? "\"" : "";
    g_string_append(row, quote);
    if (reads_as_formula(field))
        g_string_append_c(row, '\'');
    for (; *field; field++) {
        if (*field == '"')
            g_string_append_c(row, '"');
        g_string_append_c(row, *field);
    }
    g_string_append(row, quote);
}
