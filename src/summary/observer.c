#include "summary/observer.h"

#include "base/message.h"

extern const struct observer_row __start_farside_observers[] __attribute__((visibility("hidden")));
extern const struct observer_row __stop_farside_observers[] __attribute__((visibility("hidden")));

static GArray *rows;

static int by_order(const void *a, const void *b)
{
    return ((const struct observer_row *)a)->order - ((const struct observer_row *)b)->order;
}

static const struct observer *observer_at(unsigned index)
{
    return &g_array_index(rows, struct observer_row, index).observer;
}

bool observers_start(const struct run_description *run, GError **error)
{
    rows = g_array_new(FALSE, FALSE, sizeof(struct observer_row));
    g_array_append_vals(rows, __start_farside_observers,
                        (unsigned)(__stop_farside_observers - __start_farside_observers));
    g_array_sort(rows, by_order);
    for (unsigned i = 0; i < rows->len; i++)
        if (observer_at(i)->start && !observer_at(i)->start(run, error))
            return false;
    return true;
}

bool observers_finish(const struct run_description *run, struct run_result *result)
{
    bool all_well = true;
    for (unsigned i = 0; i < rows->len; i++) {
        g_autoptr(GError) error = NULL;
        if (observer_at(i)->finish && !observer_at(i)->finish(run, result, &error)) {
            message_print("%s", error->message);
            all_well = false;
        }
    }
    return all_well;
}
