#include "platform/node_list.h"

#include <inttypes.h>
#include <string.h>

#define SEPARATORS ", \t"

enum { MOST_DIGITS = 18, MOST_BRACKETS = 16 };

struct span {
    uint64_t first, last;
    int width; /* that of `first` as written, leading zeros included */
};

struct expansion {
    GString *name;
    bool (*visit)(const char *name, void *arg, GError **error);
    void *arg;
};

char *node_list_next_item(char **list)
{
    char *item = *list + strspn(*list, SEPARATORS), *end = item;
    for (bool inside = false; *end && (inside || !strchr(SEPARATORS, *end)); end++)
        inside = *end == '[' || (inside && *end != ']');
    *list = end + (*end != '\0');
    *end = '\0';
    return end > item ? item : NULL;
}

/* Returns how many digits the number has, or 0 if there is none. */
static int read_number(const char **at, uint64_t *number)
{
    *at += strspn(*at, " ");
    size_t digits = strspn(*at, "0123456789");
    *number = g_ascii_strtoull(*at, NULL, 10);
    *at += digits + strspn(*at + digits, " ");
    return digits <= MOST_DIGITS ? (int)digits : 0;
}

/* Goes from the '[' or ',' before a number or range to the ',' or ']' after it. */
static bool read_span(const char **at, struct span *span)
{
    ++*at;
    span->width = read_number(at, &span->first);
    span->last = span->first;
    if (**at == '-') {
        ++*at;
        if (!read_number(at, &span->last))
            return false;
    }
    return span->width > 0 && span->first <= span->last && (**at == ',' || **at == ']');
}

static bool check(const char *item, int most, GError **error)
{
    double names = 1;
    int brackets = 0;
    for (const char *at = item; (at = strpbrk(at, "[]")); at++) {
        double numbers = 0;
        do {
            struct span span;
            if (*at == ']' || !read_span(&at, &span))
                return error_set(error,
                                 "\"%.100s\" is not a node list; brackets hold numbers and rising "
                                 "ranges, as in nid[001-008,012]",
                                 item);
            numbers += (double)(span.last - span.first + 1);
        } while (*at == ',');
        names *= numbers;
        if (++brackets > MOST_BRACKETS)
            return error_set(error, "a node's name has at most %d brackets", MOST_BRACKETS);
    }
    return names <= most || error_set(error, "\"%.100s\" names more than %d nodes", item, most);
}

static bool expand(const struct expansion *expansion, const char *rest, GError **error)
{
    const char *at = rest + strcspn(rest, "[");
    size_t stem = g_string_append_len(expansion->name, rest, at - rest)->len;
    if (!*at)
        return expansion->visit(expansion->name->str, expansion->arg, error);
    const char *after = strchr(at, ']') + 1;
    for (struct span span; *at != ']' && read_span(&at, &span);)
        for (uint64_t number = span.first; number <= span.last; number++) {
            g_string_append_printf(g_string_truncate(expansion->name, stem), "%0*" PRIu64,
                                   span.width, number);
            if (!expand(expansion, after, error))
                return false;
        }
    return true;
}

bool node_list_expand(const char *item, int most,
                      bool (*visit)(const char *name, void *arg, GError **error), void *arg,
                      GError **error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    return check(item, most, error) && expand(&(struct expansion){name, visit, arg}, item, error);
}
