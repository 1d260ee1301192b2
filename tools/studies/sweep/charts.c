#include "studies/sweep/charts.h"

#include "base/units.h"

#include <math.h>

enum { WIDTH = 520, HEIGHT = 300, LEFT = 70, RIGHT = 30, TOP = 14, BOTTOM = 50 };
enum { MOST_SERIES = 8, MOST_LABELS = 8, MOST_CELLS = 24, MOST_TICKS = 6 };

/* Okabe and Ito's colours, which most people can tell apart. */
static const char *const colours[MOST_SERIES] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                 "#e69f00", "#56b4e9", "#555555", "#b8a800"};

void html_append(GString *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, text);
}

static unsigned length_of(const struct sweep *sweep, int axis)
{
    return axis == NO_AXIS ? 1 : sweep_axis(sweep, (unsigned)axis)->values->len;
}

static const char *key_of(const struct sweep *sweep, int axis)
{
    return sweep_axis(sweep, (unsigned)axis)->key;
}

static const char *label_of(const struct sweep *sweep, int axis, unsigned position)
{
    return sweep_axis(sweep, (unsigned)axis)->values->pdata[position];
}

/* So that no more than `most` of an axis's values are shown. */
static unsigned stride_for(const struct sweep *sweep, int axis, unsigned most)
{
    return (length_of(sweep, axis) + most - 1) / most;
}

/* The point that differs from `point` in one axis. */
static unsigned moved(const struct sweep *sweep, unsigned point, int axis, unsigned position)
{
    if (axis == NO_AXIS)
        return point;
    unsigned step = 1;
    for (int later = axis + 1; later < (int)sweep->axes->len; later++)
        step *= length_of(sweep, later);
    return point + (position - axes_position(sweep->axes, point, (unsigned)axis)) * step;
}

/* Two axes through a point. */
struct plane {
    const struct sweep *sweep;
    unsigned base;
    int across, down;
};

static const struct point *plane_at(const struct plane *plane, unsigned column, unsigned row)
{
    unsigned in_row = moved(plane->sweep, plane->base, plane->down, row);
    return sweep_point(plane->sweep, moved(plane->sweep, in_row, plane->across, column));
}

static double seconds_at(const struct plane *plane, unsigned column, unsigned row)
{
    return sweep_seconds(plane->sweep, plane_at(plane, column, row));
}

static double slowest_in(const struct plane *plane)
{
    double slowest = 0;
    for (unsigned row = 0; row < length_of(plane->sweep, plane->down); row++)
        for (unsigned column = 0; column < length_of(plane->sweep, plane->across); column++)
            if (isfinite(seconds_at(plane, column, row)))
                slowest = MAX(slowest, seconds_at(plane, column, row));
    return slowest;
}

static void open_figure(GString *html, const struct plane *plane)
{
    const struct sweep *sweep = plane->sweep;
    html_append(html, "<figure><figcaption>%s by %s", sweep->by_durable ? "Durable time" : "Time",
                key_of(sweep, plane->across));
    if (plane->down != NO_AXIS)
        html_append(html, " and %s", key_of(sweep, plane->down));
    g_string_append(html, "<small>");
    for (int axis = 0; axis < (int)sweep->axes->len; axis++)
        if (axis != plane->across && axis != plane->down)
            html_append(html, " %s=%s", key_of(sweep, axis),
                        axes_value(sweep->axes, plane->base, (unsigned)axis));
    g_string_append(html, "</small></figcaption>");
}

static double x_of(const struct plane *plane, unsigned column)
{
    return LEFT + (column + 0.5) * (WIDTH - LEFT - RIGHT) / length_of(plane->sweep, plane->across);
}

static double y_of(double seconds, double top)
{
    return HEIGHT - BOTTOM - seconds / top * (HEIGHT - BOTTOM - TOP);
}

/* Draws the grid from 0, in round steps, and returns the time at its top. */
static double draw_grid(GString *html, const struct plane *plane)
{
    double slowest = MAX(slowest_in(plane), 1e-9),
           step = pow(10, floor(log10(slowest / MOST_TICKS)));
    step *= slowest / step <= 2 * MOST_TICKS ? 2 : slowest / step <= 5 * MOST_TICKS ? 5 : 10;
    int ticks = (int)ceil(slowest / step);
    for (int tick = 0; tick <= ticks; tick++) {
        double y = y_of(tick, ticks);
        html_append(
            html,
            "<path class='grid' d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>",
            LEFT, y, WIDTH - RIGHT, LEFT - 8, y + 4, units_format(tick * step, UNIT_TIME).text);
    }
    const struct sweep *sweep = plane->sweep;
    for (unsigned column = 0; column < length_of(sweep, plane->across);
         column += stride_for(sweep, plane->across, MOST_LABELS)) {
        g_autofree char *name = g_path_get_basename(label_of(sweep, plane->across, column));
        html_append(html, "<text x='%.1f' y='%d' text-anchor='middle'>%.22s</text>",
                    x_of(plane, column), HEIGHT - BOTTOM + 18, name);
    }
    html_append(html, "<text x='%d' y='%d' text-anchor='middle'>%s</text>",
                (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 8, key_of(sweep, plane->across));
    return ticks * step;
}

static void draw_curve(GString *html, const struct plane *plane, unsigned row, double top,
                       const char *colour)
{
    g_autoptr(GString) line = g_string_new(NULL);
    char pen = 'M';
    for (unsigned column = 0; column < length_of(plane->sweep, plane->across); column++) {
        double seconds = seconds_at(plane, column, row);
        double x = x_of(plane, column), y = y_of(seconds, top);
        if (isfinite(seconds)) {
            g_string_append_printf(line, "%c%.1f %.1f", pen, x, y);
            html_append(html,
                        "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'><title>%s</title></circle>",
                        x, y, colour, units_format(seconds, UNIT_TIME).text);
        }
        pen = isfinite(seconds) ? 'L' : 'M';
    }
    html_append(html, "<path d='%s' fill='none' stroke='%s' stroke-width='2'/>", line->str, colour);
}

void chart_curves(GString *html, const struct sweep *sweep, unsigned base, int across, int series)
{
    struct plane plane = {sweep, base, across, series};
    open_figure(html, &plane);
    html_append(html, "<svg viewBox='0 0 %d %d' role='img'>", WIDTH, HEIGHT);
    double top = draw_grid(html, &plane);
    unsigned stride = stride_for(sweep, series, MOST_SERIES);
    for (unsigned row = 0; row < length_of(sweep, series); row += stride)
        draw_curve(html, &plane, row, top, colours[row / stride]);
    html_append(html, "</svg><p class='legend'><small>%s</small>",
                series == NO_AXIS ? "" : key_of(sweep, series));
    for (unsigned row = 0; series != NO_AXIS && row < length_of(sweep, series); row += stride)
        html_append(html, "<span><i style='background:%s'></i>%s</span>", colours[row / stride],
                    label_of(sweep, series, row));
    g_string_append(html, "</p></figure>\n");
}

/* From pale for the fastest to deep red for the slowest, by the ratio of the times. */
static void draw_cell(GString *html, const struct plane *plane, const struct point *point,
                      double slowest)
{
    double seconds = sweep_seconds(plane->sweep, point);
    double best = sweep_seconds(plane->sweep, sweep_point(plane->sweep, plane->base));
    if (point->failure) {
        html_append(html, "<td class='failed' title='%s'>failed</td>", point->failure);
        return;
    }
    if (!isfinite(seconds)) {
        html_append(html, "<td class='failed'>%s</td>", sweep_durable_text(point).text);
        return;
    }
    double heat = best > 0 && slowest > best ? log(seconds / best) / log(slowest / best) : 0;
    html_append(html, "<td class='%s' style='background:hsl(%.0f 85%% %.0f%%);color:%s'>%s</td>",
                seconds == best ? "best" : "", 50 - 45 * heat, 94 - 56 * heat,
                heat > 0.65 ? "#fff" : "#1c2430", units_format(seconds, UNIT_TIME).text);
}

void chart_heat_map(GString *html, const struct sweep *sweep, unsigned base, int across, int down)
{
    struct plane plane = {sweep, base, across, down};
    unsigned column_stride = stride_for(sweep, across, MOST_CELLS),
             columns = length_of(sweep, across);
    double slowest = slowest_in(&plane);
    open_figure(html, &plane);
    html_append(
        html, "<table class='heat'><tr><td></td><th colspan='%u'>%s</th></tr><tr><th>%s</th>",
        (columns + column_stride - 1) / column_stride, key_of(sweep, across), key_of(sweep, down));
    for (unsigned column = 0; column < columns; column += column_stride)
        html_append(html, "<th>%s</th>", label_of(sweep, across, column));
    for (unsigned row = 0; row < length_of(sweep, down);
         row += stride_for(sweep, down, MOST_CELLS)) {
        html_append(html, "</tr><tr><th>%s</th>", label_of(sweep, down, row));
        for (unsigned column = 0; column < columns; column += column_stride)
            draw_cell(html, &plane, plane_at(&plane, column, row), slowest);
    }
    g_string_append(html, "</tr></table></figure>\n");
}
