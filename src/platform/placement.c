#include "platform/placement.h"

#include "platform/hostfile.h"

#include <string.h>

static void add_slots(GArray *list, int host, int count)
{
    g_array_append_vals(list, &(struct slots){host, count}, 1);
}

static int64_t slot_total(const GArray *list)
{
    int64_t total = 0;
    for (unsigned i = 0; i < list->len; i++)
        total += g_array_index(list, struct slots, i).count;
    return total;
}

static int by_host_name(const void *left, const void *right, void *platform)
{
    return strcmp(platform_host(platform, ((const struct slots *)left)->host)->name,
                  platform_host(platform, ((const struct slots *)right)->host)->name);
}

static bool list_hosts(const struct platform *platform, const struct placement_request *request,
                       GArray *list, GError **error)
{
    /* The built-in cluster is sized for full nodes, whichever command starts the run. */
    bool deal = request->smpi_rule && request->ranks_per_node == 0 && platform_xml(platform);
    for (int index = request->first_host; index < platform_host_count(platform); index++) {
        const struct platform_host *host = platform_host(platform, index);
        int count = request->ranks_per_node > 0 ? request->ranks_per_node : host->cores;
        if (platform_can_compute(host))
            add_slots(list, index, deal ? 1 : count);
    }
    if (list->len == 0)
        return error_set(error, "%s has no host left that can run a rank", platform_name(platform));
    if (deal)
        g_array_sort_with_data(list, by_host_name, (void *)platform);
    return deal || request->ranks <= slot_total(list) ||
           error_set(error,
                     "%d ranks do not fit on %s, whose %u %s room for %" G_GINT64_FORMAT
                     "; use a larger platform, or --ranks-per-node %u",
                     request->ranks, platform_name(platform), list->len,
                     list->len == 1 ? "node has" : "nodes have", slot_total(list),
                     ((unsigned)request->ranks + list->len - 1) / list->len);
}

/* One pass over the list. Hosts that are full leave it, so that later passes stay short. */
static void deal_once(const struct platform *platform, GArray *list, const int *most_ranks,
                      int *taken, GArray *places, int ranks)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < list->len && (int)places->len < ranks; i++) {
        struct slots slots = g_array_index(list, struct slots, i);
        int cores = platform_host(platform, slots.host)->cores;
        int most = most_ranks[slots.host] ? most_ranks[slots.host] : G_MAXINT;
        for (int slot = 0;
             slot < slots.count && (int)places->len < ranks && taken[slots.host] < most; slot++) {
            struct place place = {slots.host, taken[slots.host]++ % cores, (int32_t)places->len};
            g_array_append_val(places, place);
        }
        if (taken[slots.host] < most)
            g_array_index(list, struct slots, kept++) = slots;
    }
    g_array_set_size(list, kept);
}

/* Goes over the list again and again. Gives fewer places than `ranks` if all hosts are full. */
static GArray *deal_ranks(const struct platform *platform, GArray *list, const int *most_ranks,
                          int ranks)
{
    GArray *places = g_array_sized_new(FALSE, FALSE, sizeof(struct place), (unsigned)ranks);
    g_autofree int *taken = g_new0(int, (gsize)platform_host_count(platform));
    while ((int)places->len < ranks && list->len > 0)
        deal_once(platform, list, most_ranks, taken, places, ranks);
    return places;
}

GArray *placement_make(const struct platform *platform, const struct placement_request *request,
                       GError **error)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct slots));
    g_autofree int *most_ranks = g_new0(int, (gsize)platform_host_count(platform));
    if (request->hostfile ? !hostfile_read(platform, request->hostfile, request->ranks_per_node,
                                           list, most_ranks, error)
                          : !list_hosts(platform, request, list, error))
        return NULL;
    int ranks = request->ranks;
    if (ranks == 0) {
        bool all_slots = request->hostfile || (request->smpi_rule && platform_xml(platform));
        ranks = all_slots ? (int)MIN(slot_total(list), MOST_SLOTS) : 1;
    }
    g_autoptr(GArray) places = deal_ranks(platform, list, most_ranks, ranks);
    if ((int)places->len == ranks)
        return g_steal_pointer(&places);
    error_set(error, "%d ranks do not fit in %s, whose max_slots add up to %u", ranks,
              request->hostfile, places->len);
    return NULL;
}
