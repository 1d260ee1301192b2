#include "mpi/core/describe.h"

const char *describe_caller(const struct process *process, site_id site)
{
    static char *text;
    g_free(text);
    struct place place = process->rank->place;
    text = g_strdup_printf("rank %d (%s), %s", describe_rank(place.rank),
                           platform_host(mpi.platform, place.host)->name, site_describe(site));
    return text;
}
