/* The calls that wait until data is on the targets. */
#include "models/storage/writeback.h"

void storage_sync_node(struct place client, struct callback done)
{
    struct join *join = join_open(done);
    for (const GSList *each = views_of_host(client.host); each; each = each->next)
        writeback_flush(each->data, ALL_OBJECTS, join_branch(join));
    engine_soon(join_branch(join));
    join_close(join);
}

void storage_sync(struct storage_file *file, struct place client, struct callback done)
{
    writeback_flush(view_of(file, client), ALL_OBJECTS, done);
}
