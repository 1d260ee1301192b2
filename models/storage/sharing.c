#include "models/storage/sharing.h"

#include "models/storage/volume.h"

struct storage_sharing storage_sharing;

void storage_share(const struct storage_sharing *sharing)
{
    storage_sharing = sharing ? *sharing : (struct storage_sharing){0};
}

void *sharing_take_turn(void **known, const struct volume *volume, const char *kind, int number,
                        size_t size)
{
    if (!storage_sharing.user || !storage_sharing.await_turn())
        return NULL;
    if (!*known) {
        g_autofree char *name =
            g_strdup_printf("%d %d %s %d", volume->filesystem->number, volume->host, kind, number);
        *known = storage_sharing.find(name, size);
    }
    return *known;
}
