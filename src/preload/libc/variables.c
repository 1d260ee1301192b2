#include "preload/libc/variables.h"

#include "preload/loader/interpose.h"
#include "preload/loader/launch.h"
#include "preload/process/needs.h"

#include <unistd.h>

/* Each fiber's copy of the environment takes about 1 KiB. */
enum { MOST_FIBERS = 65536 };

struct neighbours {
    int before, all; /* on the rank's node */
};

static struct neighbours *count_neighbours(void)
{
    struct neighbours *by_rank = g_new(struct neighbours, (size_t)ranks_count());
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (int rank = 0; rank < ranks_count(); rank++) {
        void *host = GINT_TO_POINTER(rank_at(rank)->place.host);
        by_rank[rank].before = GPOINTER_TO_INT(g_hash_table_lookup(counts, host));
        g_hash_table_insert(counts, host, GINT_TO_POINTER(by_rank[rank].before + 1));
    }
    for (int rank = 0; rank < ranks_count(); rank++)
        by_rank[rank].all = GPOINTER_TO_INT(
            g_hash_table_lookup(counts, GINT_TO_POINTER(rank_at(rank)->place.host)));
    return by_rank;
}

static bool is_wanted(void)
{
    return ranks_are_processes ||
           (needs_of_program()->reads_environment && ranks_count() <= MOST_FIBERS);
}

void variables_set(void)
{
    static struct neighbours *neighbours;
    if (!is_wanted())
        return;
    IN_SIMULATOR;
    neighbours = neighbours ? neighbours : count_neighbours();
    int rank = rank_current->place.rank;
    const struct {
        const char *name;
        int value;
    } rows[] = {{"PMI_RANK=", rank},
                {LAUNCH_OTHER_LAUNCHER "=", ranks_count()},
                {"MPI_LOCALRANKID=", neighbours[rank].before},
                {"MPI_LOCALNRANKS=", neighbours[rank].all},
                {LAUNCH_RANK "=", rank}};
    GPtrArray *all = g_ptr_array_new();
    for (char **variable = environ; variable && *variable; variable++) {
        bool is_replaced = false;
        for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
            is_replaced |= **variable == *rows[i].name && g_str_has_prefix(*variable, rows[i].name);
        if (!is_replaced)
            g_ptr_array_add(all, *variable);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_ptr_array_add(all, g_strdup_printf("%s%d", rows[i].name, rows[i].value));
    g_ptr_array_add(all, NULL);
    environ = (char **)g_ptr_array_free(all, FALSE);
}
