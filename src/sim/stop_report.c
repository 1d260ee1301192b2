#include "sim/stop_report.h"

#include "mpi/core/describe.h"

enum { MOST_CROWDS = 12, MOST_RANGES = 6, MOST_IN_CYCLE = 8 };

/* Ranks that are in the same place. */
struct crowd {
    char *place;
    GArray *ranks;
    char *waits_for; /* what the first does, or NULL */
    bool all_alike;
};

static void crowd_free(void *arg)
{
    struct crowd *crowd = arg;
    g_free(crowd->place);
    g_free(crowd->waits_for);
    g_array_unref(crowd->ranks);
    g_free(crowd);
}

static char *place_of(const struct process *process)
{
    if (process->rank->ended)
        return g_strdup(process->stage == PROCESS_INITIALIZED ? "ended without MPI_Finalize"
                                                              : "ended");
    if (!process->call)
        return g_strdup("outside MPI");
    return g_strdup_printf("in %s at %s", call_rows[process->call->id].name,
                           site_describe(process->call->site));
}

/* Fills `blockers` with the rank that each one waits for, or -1. */
static GPtrArray *gather_crowds(int *blockers, bool stuck)
{
    GPtrArray *crowds = g_ptr_array_new_with_free_func(crowd_free);
    g_autoptr(GHashTable) by_place = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) wait = g_string_new(NULL);
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct process *process = process_at(rank);
        bool waits = stuck && process->wait && !process->rank->ended;
        g_string_truncate(wait, 0);
        blockers[rank] = waits ? process->wait->describe(process->wait->subject, wait) : -1;
        g_autofree char *place = place_of(process);
        struct crowd *crowd = g_hash_table_lookup(by_place, place);
        if (!crowd) {
            crowd = g_new(struct crowd, 1);
            *crowd = (struct crowd){g_steal_pointer(&place), g_array_new(FALSE, FALSE, sizeof rank),
                                    waits ? g_strdup(wait->str) : NULL, true};
            g_hash_table_insert(by_place, crowd->place, crowd);
            g_ptr_array_add(crowds, crowd);
        }
        crowd->all_alike &= g_strcmp0(crowd->waits_for, waits ? wait->str : NULL) == 0;
        g_array_append_val(crowd->ranks, rank);
    }
    return crowds;
}

/* "rank 3", or "ranks 0-5, 8". */
static char *list_ranks(const GArray *ranks)
{
    const int *rank = (const int *)ranks->data;
    GString *text = g_string_new(ranks->len == 1 ? "rank " : "ranks ");
    unsigned first = 0;
    for (int ranges = 0; first < ranks->len && ranges < MOST_RANGES; ranges++) {
        unsigned last = first;
        while (last + 1 < ranks->len && rank[last + 1] == rank[last] + 1)
            last++;
        g_string_append_printf(text, "%s%d", ranges ? ", " : "", describe_rank(rank[first]));
        if (last > first)
            g_string_append_printf(text, "-%d", describe_rank(rank[last]));
        first = last + 1;
    }
    if (first < ranks->len)
        g_string_append_printf(text, " and %u more", ranks->len - first);
    return g_string_free(text, FALSE);
}

static char *describe_crowd(const struct crowd *crowd)
{
    g_autofree char *ranks = list_ranks(crowd->ranks);
    if (!crowd->waits_for)
        return g_strdup_printf("%s: %s", ranks, crowd->place);
    if (crowd->all_alike)
        return g_strdup_printf("%s: %s, waiting for %s", ranks, crowd->place, crowd->waits_for);
    return g_strdup_printf("%s: %s; rank %d, for one, is waiting for %s", ranks, crowd->place,
                           describe_rank(g_array_index(crowd->ranks, int, 0)), crowd->waits_for);
}

/* A rank on a cycle, or -1. */
static int find_rank_on_cycle(const int *blockers)
{
    g_autofree int *reached_from = g_new0(int, (size_t)ranks_count());
    for (int start = 0; start < ranks_count(); start++) {
        int rank = start;
        for (; rank >= 0 && !reached_from[rank]; rank = blockers[rank])
            reached_from[rank] = start + 1;
        if (rank >= 0 && reached_from[rank] == start + 1)
            return rank;
    }
    return -1;
}

static void append_cycle(GString *text, const int *blockers)
{
    int first = find_rank_on_cycle(blockers), length = 1;
    if (first < 0)
        return;
    g_string_append_printf(text, "\n  the cycle of waits: rank %d", describe_rank(first));
    for (int rank = blockers[first]; rank != first; rank = blockers[rank])
        if (++length <= MOST_IN_CYCLE)
            g_string_append_printf(text, " -> %d", describe_rank(rank));
    if (length > MOST_IN_CYCLE)
        g_string_append_printf(text, " -> (%d more)", length - MOST_IN_CYCLE);
    g_string_append_printf(text, " -> %d", describe_rank(first));
}

JsonArray *stop_report_describe(GString *text, bool stuck)
{
    g_autofree int *blockers = g_new(int, (size_t)ranks_count());
    g_autoptr(GPtrArray) crowds = gather_crowds(blockers, stuck);
    JsonArray *lines = json_array_new();
    for (unsigned i = 0; i < crowds->len; i++) {
        g_autofree char *line = describe_crowd(crowds->pdata[i]);
        json_array_add_string_element(lines, line);
        if (i < MOST_CROWDS)
            g_string_append_printf(text, "\n  %s", line);
    }
    if (crowds->len > MOST_CROWDS)
        g_string_append_printf(text, "\n  and %u more places, which --summary lists",
                               crowds->len - MOST_CROWDS);
    append_cycle(text, blockers);
    return lines;
}
