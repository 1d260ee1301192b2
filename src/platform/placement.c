#include "platform/placement.h"

#include "base/text.h"
#include "platform/document.h"

enum { HOSTFILE_MOST_BYTES = 64 << 20, MOST_SLOTS = 1 << 24 };

/* Consecutive ranks on one host. Ranks are dealt over a list of these, again and again. */
struct slots {
    int host, count;
};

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

static bool can_compute(const struct platform_host *host)
{
    return host->cores > 0 && host->speed > 0;
}

static bool refuse_host(const struct platform *platform, const char *name, GError **error)
{
    int count = platform_host_count(platform);
    g_autofree const char **names = g_new0(const char *, (gsize)count + 1);
    for (int host = 0; host < count; host++)
        names[host] = platform_host(platform, host)->name;
    g_autofree char *nearest = suggestion_for(name, names);
    if (*nearest)
        return error_set(error, "%s has no host \"%s\"%s", platform_name(platform), name, nearest);
    return error_set(error, "%s has no host \"%s\"; its first is \"%s\"", platform_name(platform),
                     name, names[0]);
}

/* On the built-in cluster, each name that it does not have stands for its next node. */
static int resolve_host(const struct platform *platform, const char *name, GHashTable *aliases,
                        GError **error)
{
    int host = platform_find_host(platform, name);
    if (host < 0 && !platform_xml(platform)) {
        if (!g_hash_table_contains(aliases, name))
            g_hash_table_insert(aliases, g_strdup(name),
                                GUINT_TO_POINTER(g_hash_table_size(aliases)));
        host = GPOINTER_TO_INT(g_hash_table_lookup(aliases, name));
    }
    if (host < 0 || host >= platform_host_count(platform))
        refuse_host(platform, name, error);
    else if (!can_compute(platform_host(platform, host)))
        error_set(error, "the host \"%s\" has a speed of zero, so it cannot run a rank", name);
    else
        return host;
    return -1;
}

/* "host", "host:count", or Open MPI's "host slots=count". */
static bool read_line(const struct platform *platform, char *line, int otherwise, GArray *list,
                      GHashTable *aliases, GError **error)
{
    line[strcspn(line, "#")] = '\0';
    if (!*g_strstrip(line))
        return true;
    gint64 count = otherwise;
    char *slots = strstr(line, "slots="), *mark = slots ? slots : strrchr(line, ':');
    if (mark && platform_find_host(platform, line) < 0) {
        const char *number = g_strstrip(mark + (slots ? strlen("slots=") : 1));
        if (!g_ascii_string_to_signed(number, 10, 1, MOST_SLOTS, &count, NULL))
            return error_set(error,
                             "\"%s\" is not a number of slots from 1 to %d; a line is HOST "
                             "or HOST:COUNT",
                             number, MOST_SLOTS);
        *mark = '\0';
    }
    if (strpbrk(g_strstrip(line), " \t,") && platform_find_host(platform, line) < 0)
        return error_set(error, "\"%s\" is not one host; a line is HOST or HOST:COUNT", line);
    int host = resolve_host(platform, line, aliases, error);
    if (host >= 0)
        add_slots(list, host, (int)count);
    return host >= 0;
}

static bool read_hostfile(const struct platform *platform, const struct placement_request *request,
                          GArray *list, GError **error)
{
    g_auto(GStrv) lines = text_read_lines(request->hostfile, HOSTFILE_MOST_BYTES, error);
    g_autoptr(GHashTable) aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!lines)
        return false;
    for (int i = 0; lines[i]; i++)
        if (!read_line(platform, lines[i], MAX(request->ranks_per_node, 1), list, aliases, error))
            return error_prefix(error, "%s:%d: ", request->hostfile, i + 1);
    if (slot_total(list) > MOST_SLOTS)
        return error_set(error, "%s has more than %d slots", request->hostfile, MOST_SLOTS);
    return list->len > 0 ||
           error_set(error, "%s names no host; a line is HOST or HOST:COUNT", request->hostfile);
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
        if (can_compute(host))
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

static GArray *deal_ranks(const struct platform *platform, const GArray *list, int ranks)
{
    GArray *places = g_array_sized_new(FALSE, FALSE, sizeof(struct place), (unsigned)ranks);
    g_autofree int *taken = g_new0(int, (gsize)platform_host_count(platform));
    for (unsigned i = 0; (int)places->len < ranks; i = (i + 1) % list->len) {
        struct slots slots = g_array_index(list, struct slots, i);
        int cores = platform_host(platform, slots.host)->cores;
        for (int slot = 0; slot < slots.count && (int)places->len < ranks; slot++) {
            struct place place = {slots.host, taken[slots.host]++ % cores, (int32_t)places->len};
            g_array_append_val(places, place);
        }
    }
    return places;
}

GArray *placement_make(const struct platform *platform, const struct placement_request *request,
                       GError **error)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct slots));
    if (!(request->hostfile ? read_hostfile : list_hosts)(platform, request, list, error))
        return NULL;
    int ranks = request->ranks;
    if (ranks == 0) {
        bool all_slots = request->hostfile || (request->smpi_rule && platform_xml(platform));
        ranks = all_slots ? (int)MIN(slot_total(list), MOST_SLOTS) : 1;
    }
    return deal_ranks(platform, list, ranks);
}
