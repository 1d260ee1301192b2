/* A sweep as CSV, and as a ranked table for the terminal. */
#include "base/text.h"
#include "base/units.h"
#include "sweep/results.h"

#include <string.h>

enum { MOST_SHOWN = 40 };

static const char *const shares[] = {"compute", "rma", "io", "other_mpi", "waiting"};

static int by_time(const void *left, const void *right, void *context)
{
    const struct point *a = sweep_point(context, *(const unsigned *)left);
    const struct point *b = sweep_point(context, *(const unsigned *)right);
    if (a->failure || b->failure)
        return (a->failure != NULL) - (b->failure != NULL);
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

GArray *sweep_ranking(const struct sweep *sweep)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned point = 0; point < sweep->points->len; point++)
        g_array_append_val(order, point);
    g_array_sort_with_data(order, by_time, (void *)sweep);
    return order;
}

const char *sweep_remark(const struct point *point)
{
    return point->failure ? point->failure
                          : json_object_get_string_member_with_default(point->summary, "bound", "");
}

static void append_field(GString *csv, const char *field)
{
    text_append_csv(csv, field);
    g_string_append_c(csv, ',');
}

/* With all its digits, so that a row equals the summary of a single run. */
static void append_number(GString *csv, JsonObject *object, const char *key)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
    double value = object ? json_object_get_double_member(object, key) : 0;
    if (object && g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    append_field(csv, text);
}

static void append_row(GString *csv, const struct sweep *sweep, unsigned number)
{
    const struct point *point = sweep_point(sweep, number);
    JsonObject *summary = point->failure ? NULL : point->summary;
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        append_field(csv, axes_value(sweep->axes, number, axis));
    append_number(csv, summary, "predicted_seconds");
    const char *outcome =
        point->summary ? json_object_get_string_member(point->summary, "outcome") : "ok";
    append_field(csv, point->failure && g_str_equal(outcome, "ok") ? "failed" : outcome);
    JsonObject *split =
        summary ? json_object_get_object_member(summary, "time_split_seconds") : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        append_number(csv, split, shares[i]);
    append_field(csv, summary ? sweep_remark(point) : "");
    text_append_csv(csv, point->failure ? point->failure : "");
    g_string_append_c(csv, '\n');
}

char *sweep_as_csv(const struct sweep *sweep)
{
    GString *csv = g_string_new(NULL);
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        append_field(csv, sweep_axis(sweep, axis)->key);
    g_string_append(csv, "predicted_seconds,outcome,");
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        g_string_append_printf(csv, "%s_seconds,", shares[i]);
    g_string_append(csv, "bound,reason\n");
    for (unsigned point = 0; point < sweep->points->len; point++)
        append_row(csv, sweep, point);
    return g_string_free(csv, FALSE);
}

static int column_width(const struct axis *axis)
{
    size_t width = strlen(axis->key);
    for (unsigned i = 0; i < axis->values->len; i++)
        width = MAX(width, strlen(axis->values->pdata[i]));
    return (int)width;
}

char *sweep_as_table(const struct sweep *sweep)
{
    g_autoptr(GArray) order = sweep_ranking(sweep);
    double best = sweep_point(sweep, g_array_index(order, unsigned, 0))->seconds;
    GString *table = g_string_new(NULL);
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        g_string_append_printf(table, "%-*s  ", column_width(sweep_axis(sweep, axis)),
                               sweep_axis(sweep, axis)->key);
    g_string_append_printf(table, "%10s  %8s  bound\n", "predicted", "vs best");
    for (unsigned row = 0; row < MIN(order->len, MOST_SHOWN); row++) {
        unsigned number = g_array_index(order, unsigned, row);
        const struct point *point = sweep_point(sweep, number);
        for (unsigned axis = 0; axis < sweep->axes->len; axis++)
            g_string_append_printf(table, "%-*s  ", column_width(sweep_axis(sweep, axis)),
                                   axes_value(sweep->axes, number, axis));
        if (point->failure)
            g_string_append_printf(table, "%10s  %8s", "failed", "");
        else
            g_string_append_printf(table, "%10s  %7.2fx",
                                   units_format(point->seconds, UNIT_TIME).text,
                                   best > 0 ? point->seconds / best : 1);
        g_string_append_printf(table, "  %s\n", sweep_remark(point));
    }
    if (order->len > MOST_SHOWN)
        g_string_append_printf(table, "and %u slower or failed points\n", order->len - MOST_SHOWN);
    return g_string_free(table, FALSE);
}
