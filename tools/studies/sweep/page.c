/* A sweep as one HTML page that needs nothing else: the answer, the pictures, and every point. */
#include "base/units.h"
#include "studies/sweep/charts.h"

enum { MOST_ROWS = 1000, MOST_CHARTED_AXES = 4 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'><title>Farside sweep</title>\n"
    "<meta name='viewport' content='width=device-width,initial-scale=1'><style>\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#f5f6f8;max-width:1120px;"
    "margin:2rem auto;padding:0 1rem}\n"
    "h1{font-size:1.5rem;margin:0}code{color:#566070;overflow-wrap:anywhere;white-space:pre-wrap}\n"
    "main{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(460px,100%),1fr));gap:1rem}"
    "\n"
    "figure,section{background:#fff;border:1px solid #dde1e7;border-radius:8px;padding:1rem;"
    "margin:0;overflow-x:auto}section{margin-top:1rem}svg{max-height:340px;width:100%}\n"
    "figcaption{font-weight:600;margin-bottom:.5rem}small{font-weight:400;color:#566070}\n"
    "text{font-size:12px;fill:#566070}.grid{stroke:#e4e7ec}\n"
    ".legend{margin:0;text-align:center}.legend span{margin:0 .5rem;white-space:nowrap}\n"
    ".legend i{display:inline-block;width:.7em;height:.7em;border-radius:50%;margin-right:.3em}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.3rem .6rem;text-align:left}th{color:#566070;font-weight:500}\n"
    "section td{border-top:1px solid #e4e7ec}.failed{color:#b3261e}\n"
    ".heat{font-size:13px}.heat th,.heat td{text-align:center;border:2px solid #fff;"
    "white-space:nowrap;padding:.55rem .3rem}.best{font-weight:700;box-shadow:inset 0 0 0 2px "
    "#1c2430}\n"
    "</style>\n";

static void append_best(GString *html, const char *title, const struct sweep *sweep, unsigned best)
{
    html_append(html, "%s: %s, with", title,
                units_format(sweep_seconds(sweep, sweep_point(sweep, best)), UNIT_TIME).text);
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        html_append(html, "%s %s=%s", axis ? "," : "", sweep_axis(sweep, axis)->key,
                    axes_value(sweep->axes, best, axis));
}

static void append_answer(GString *html, const struct sweep *sweep, unsigned best)
{
    g_string_append(html, "<h1>");
    if (sweep_point(sweep, best)->failure)
        g_string_append(html, "Every point failed");
    else
        append_best(html, "Fastest", sweep, best);
    html_append(html, "</h1><p>%u points of <code>farside %s</code></p>\n", sweep->points->len,
                sweep->command);
    if (sweep_count_unwritten(sweep) > 0)
        html_append(html,
                    "<p class='failed'>%u of them end with data unwritten. The durable time "
                    "goes on until it is on the storage targets.</p>\n",
                    sweep_count_unwritten(sweep));
}

static void append_charts(GString *html, const struct sweep *sweep, unsigned best)
{
    int count = (int)MIN(sweep->axes->len, MOST_CHARTED_AXES);
    g_string_append(html, "<main>");
    if (count == 1)
        chart_curves(html, sweep, best, 0, NO_AXIS);
    for (int first = 0; first < count; first++)
        for (int second = first + 1; second < count; second++) {
            chart_curves(html, sweep, best, first, second);
            chart_heat_map(html, sweep, best, first, second);
        }
    g_string_append(html, "</main>");
}

static void append_durable_charts(GString *html, struct sweep sweep)
{
    sweep.by_durable = true;
    g_autoptr(GArray) order = sweep_ranking(&sweep);
    unsigned best = g_array_index(order, unsigned, 0);
    if (!isfinite(sweep_seconds(&sweep, sweep_point(&sweep, best))))
        return;
    g_string_append(html, "<h2>");
    append_best(html, "Durable soonest", &sweep, best);
    g_string_append(html, "</h2>");
    append_charts(html, &sweep, best);
}

static void append_ranking(GString *html, const struct sweep *sweep, const GArray *order)
{
    double best = sweep_point(sweep, g_array_index(order, unsigned, 0))->seconds;
    g_string_append(html, "<section><table><tr>");
    for (unsigned axis = 0; axis < sweep->axes->len; axis++)
        html_append(html, "<th>%s</th>", sweep_axis(sweep, axis)->key);
    g_string_append(
        html, "<th>Predicted</th><th>Against the best</th><th>Durable</th><th>Bound</th></tr>\n");
    for (unsigned row = 0; row < MIN(order->len, MOST_ROWS); row++) {
        unsigned number = g_array_index(order, unsigned, row);
        const struct point *point = sweep_point(sweep, number);
        g_string_append(html, "<tr>");
        for (unsigned axis = 0; axis < sweep->axes->len; axis++)
            html_append(html, "<td>%s</td>", axes_value(sweep->axes, number, axis));
        if (point->failure)
            g_string_append(html, "<td class='failed'>failed</td><td></td>");
        else
            html_append(html, "<td>%s</td><td>%.2f&times;</td>",
                        units_format(point->seconds, UNIT_TIME).text,
                        best > 0 ? point->seconds / best : 1);
        html_append(html, "<td>%s</td><td>%s</td></tr>\n", sweep_durable_text(point).text,
                    sweep_remark(point));
    }
    g_string_append(html, "</table>");
    if (order->len > MOST_ROWS)
        html_append(html, "<p>The CSV file has %u more.</p>", order->len - MOST_ROWS);
    g_string_append(html, "</section></html>\n");
}

char *sweep_as_html(const struct sweep *sweep)
{
    g_autoptr(GArray) order = sweep_ranking(sweep);
    unsigned best = g_array_index(order, unsigned, 0);
    g_autoptr(GString) html = g_string_new(head);
    append_answer(html, sweep, best);
    if (!sweep_point(sweep, best)->failure)
        append_charts(html, sweep, best);
    if (sweep_count_unwritten(sweep) > 0)
        append_durable_charts(html, *sweep);
    append_ranking(html, sweep, order);
    return g_utf8_make_valid(html->str, -1);
}
