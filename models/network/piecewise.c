#include "models/network/piecewise.h"

#include <stdlib.h>

/* A fitted line may have a negative slope or intercept. */
static bool parse_signed(char *text, enum unit_kind kind, double *value, GError **error)
{
    bool negative = kind == UNIT_TIME && *g_strstrip(text) == '-';
    if (!units_parse(text + negative, kind, value, error))
        return false;
    *value = negative ? -*value : *value;
    return true;
}

static bool parse_piece(const char *text, enum unit_kind kind, struct piece *piece, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ":", -1);
    unsigned count = g_strv_length(fields);
    *piece = (struct piece){0};
    if (count == 1)
        return units_parse(text, kind, &piece->constant, error);
    if (count > (kind == UNIT_TIME ? 3 : 2))
        return error_set(error, "\"%s\" is not of the form %s", text,
                         kind == UNIT_TIME ? "SIZE:A:B" : "SIZE:FACTOR");
    return units_parse(fields[0], UNIT_SIZE, &piece->above, error) &&
           parse_signed(fields[1], kind, &piece->constant, error) &&
           (count == 2 || parse_signed(fields[2], kind, &piece->per_byte, error));
}

static int by_size(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return (a->above > b->above) - (a->above < b->above);
}

bool piecewise_parse(const char *text, enum unit_kind kind, struct piecewise *function,
                     GError **error)
{
    g_auto(GStrv) pieces = g_strsplit(text, ";", -1);
    function->count = 0;
    for (char **piece = pieces; *piece; piece++) {
        if (!*g_strstrip(*piece))
            continue;
        if (function->count == PIECEWISE_MOST)
            return error_set(error, "there are more than %d pieces", PIECEWISE_MOST);
        if (!parse_piece(*piece, kind, &function->pieces[function->count++], error))
            return false;
    }
    qsort(function->pieces, (size_t)function->count, sizeof *function->pieces, by_size);
    for (int i = 1; i < function->count; i++)
        if (function->pieces[i].above == function->pieces[i - 1].above)
            return error_set(error, "two pieces begin at %.0f bytes", function->pieces[i].above);
    return function->count > 0 || error_set(error, "the value is empty");
}
