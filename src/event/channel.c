#include "event/channel.h"

#include <glib.h>

static GSList *observer_counts; /* of the channels that have observers */

void event_channel_open(int *observer_count)
{
    observer_counts = g_slist_prepend(observer_counts, observer_count);
}

void event_channels_close(void)
{
    for (const GSList *link = observer_counts; link; link = link->next)
        *(int *)link->data = 0;
    g_slist_free(g_steal_pointer(&observer_counts));
}
