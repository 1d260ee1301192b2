/* A sweep as CSV, and as a ranked table for the terminal. */
#include "base/text.h"
#include "base/units.h"
#include "studies/sweep/results.h"

#include <string.h>

enum { MOST_SHOWN = 40 };

static const char *const shares[] = {"compute", "rma", "io", "other_mpi", "waiting"};

static int compare_times(double a, double b)
{
    if (!isfinite(a) || !isfinite(b))
        return !isfinite(a) - !isfinite(b);
    return (a > b) - (a < b);
}

static int by_time(const void *left, const void *right, void *context)
{
    const struct point *a = sweep_point(context, *(const unsigned *)left);
    const struct point *b = sweep_point(context, *(const unsigned *)right);
    int order = compare_times(sweep_seconds(context, a), sweep_seconds(context, b));
    return order ? order : compare_times(a->durable_seconds, b->durable_seconds);
}

unsigned sweep_count_unwritten(const struct sweep *sweep)
{
    unsigned count = 0;
    for (unsigned point = 0; point < sweep->points->len; point++)
        count += point_ends_before_durable(sweep_point(sweep, point));
    return count;
}

struct units_text sweep_durable_text(const struct point *point)
{
    if (point->failure)
        return (struct units_text){""};
    if (isnan(point->durable_seconds))
        return (struct units_text){"unknown"};
    return isinf(point->durable_seconds) ? (struct units_text){"never"}
                                         : units_format(point->durable_seconds, UNIT_TIME);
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

/* Each field ends in a comma, and end_row replaces the last. */
static void append_field(GString *csv, const char *field)
{
    text_append_csv(csv, field);
    g_string_append_c(csv, ',');
}

static void end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

/* With all its digits, so that a row equals the summary of a single run. */
static void append_number(GString *csv, JsonObject *object, const char *key)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
    double value = object ? json_object_get_double_member_with_default(object, key, NAN) : NAN;
    if (!isnan(value) &&
        g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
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
    append_field(csv, point->failure ? point->failure : "");
    append_number(csv, summary, "durable_seconds");
    end_row(csv);
}

char *sweep_as_csv(const struct sweep *sweep)
{
    GString *csv = g_string_new(NULL);
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        append_field(csv, sweep_axis(sweep, axis)->key);
    g_string_append(csv, "predicted_seconds,outcome,");
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        g_string_append_printf(csv, "%s_seconds,", shares[i]);
    g_string_append(csv, "bound,reason,durable_seconds\n");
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
    bool unwritten = sweep_count_unwritten(sweep) > 0;
    g_string_append_printf(table, "%10s  %8s  %sbound\n", "predicted", "vs best",
                           unwritten ? "   durable  " : "");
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
        if (unwritten)
            g_string_append_printf(table, "  %10s", sweep_durable_text(point).text);
        g_string_append_printf(table, "  %s\n", sweep_remark(point));
    }
    if (order->len > MOST_SHOWN)
        g_string_append_printf(table, "and %u slower or failed points\n", order->len - MOST_SHOWN);
    return g_string_free(table, FALSE);
}
