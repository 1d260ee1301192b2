/* How busy links and storage targets are over time, in slots that double as the run grows. */
#include "event/network.h"
#include "event/storage.h"
#include "summary/bookings.h"
#include "summary/report/views.h"

#include <math.h>
#include <string.h>

enum { SLOTS = 256, MOST_SHOWN = 24 };

struct series {
    int index;
    const char *name; /* NULL for a link, whose name is made when it is shown */
    sim_time width;   /* of a slot; a power of two */
    double total;
    bool used; /* within the run */
    struct ledger ledger;
    float busy[SLOTS];
};

static struct {
    const struct platform *platform;
    GPtrArray *links, *devices; /* struct series *, or NULL if never used */
} usage;

static void widen_to_hold(struct series *series, sim_time end)
{
    for (; series->width * SLOTS < end; series->width *= 2) {
        for (int slot = 0; slot < SLOTS / 2; slot++)
            series->busy[slot] = series->busy[2 * slot] + series->busy[2 * slot + 1];
        memset(series->busy + SLOTS / 2, 0, sizeof series->busy / 2);
    }
}

/* A link that flows share is busy for only a part of each one's time. */
static double busy_share(const struct series *series, const struct booking *booking)
{
    if (series->name)
        return 1;
    double bandwidth = platform_link_figures(usage.platform, series->index).bandwidth;
    return (double)time_for_bytes(booking->bytes, bandwidth) /
           (double)(booking->end - booking->start);
}

static void count_booking(void *resource, const struct booking *booking, sim_time until)
{
    struct series *series = resource;
    sim_time start = booking->start, end = start + booking_served(booking, until);
    series->used |= start < until;
    if (end == start)
        return;
    double share = busy_share(series, booking);
    widen_to_hold(series, end);
    series->total += share * (double)(end - start);
    for (sim_time slot = start / series->width; slot * series->width < end; slot++) {
        sim_time inside = MIN(end, (slot + 1) * series->width) - MAX(start, slot * series->width);
        series->busy[slot] += (float)(share * (double)inside);
    }
}

static void book(GPtrArray *all, int index, const char *name, struct booking booking)
{
    if ((unsigned)index >= all->len)
        g_ptr_array_set_size(all, index + 1);
    struct series *series = all->pdata[index];
    if (!series) {
        series = all->pdata[index] = g_new(struct series, 1);
        *series = (struct series){.index = index, .name = name, .width = 1024};
    }
    ledger_add(&series->ledger, booking, count_booking, series);
}

static void on_link(const struct link_use_event *event, void *context)
{
    (void)context;
    if (event->link >= 0)
        book(usage.links, event->link, NULL,
             (struct booking){.start = event->start, .end = event->end, .bytes = event->bytes});
}

static void on_device(const struct device_use_event *event, void *context)
{
    (void)context;
    book(usage.devices, event->device, event->name,
         (struct booking){.start = event->start, .end = event->end});
}

void usage_start(const struct run_description *run)
{
    usage.platform = run->platform;
    usage.links = g_ptr_array_new();
    usage.devices = g_ptr_array_new();
    link_use_event_observe(on_link, NULL);
    device_use_event_observe(on_device, NULL);
}

static int busiest_first(const void *left, const void *right)
{
    const struct series *a = *(struct series *const *)left, *b = *(struct series *const *)right;
    return (a->total < b->total) - (a->total > b->total);
}

static JsonObject *series_as_json(struct series *series, sim_time end)
{
    widen_to_hold(series, end);
    g_autoptr(GString) percents = g_string_new(NULL);
    for (int slot = 0; slot * series->width < end; slot++) {
        sim_time within_run = MIN(series->width, end - slot * series->width);
        g_string_append_printf(percents, "%s%ld", slot ? " " : "",
                               lround(100.0 * series->busy[slot] / (double)within_run));
    }
    JsonObject *entry = json_object_new();
    json_object_set_string_member(
        entry, "name",
        series->name ? series->name : platform_link(usage.platform, series->index)->name);
    json_object_set_double_member(entry, "slot_seconds", time_to_seconds(series->width));
    json_object_set_string_member(entry, "percents", percents->str);
    return entry;
}

static JsonObject *busiest_as_json(const GPtrArray *all, sim_time end)
{
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        struct series *series = all->pdata[i];
        if (series)
            ledger_close(&series->ledger, count_booking, series);
        if (series && series->used)
            g_ptr_array_add(used, series);
    }
    g_ptr_array_sort(used, busiest_first);
    JsonArray *shown = json_array_new();
    for (unsigned i = 0; i < MIN(used->len, MOST_SHOWN); i++)
        json_array_add_object_element(shown, series_as_json(used->pdata[i], end));
    JsonObject *group = json_object_new();
    json_object_set_int_member(group, "used", used->len);
    json_object_set_array_member(group, "busiest", shown);
    return group;
}

JsonObject *usage_as_json(sim_time end)
{
    JsonObject *view = json_object_new();
    json_object_set_object_member(view, "links", busiest_as_json(usage.links, end));
    json_object_set_object_member(view, "targets", busiest_as_json(usage.devices, end));
    return view;
}
