#include "studies/calibrate/ior_size.h"

#include <glib.h>
#include <math.h>

/* A part has this many transfers in all. Each task makes enough to fill its pipeline of requests:
 * so many transfers, and so many bytes unless it meets the other tasks in that many blocks. */
enum { PART_TRANSFERS = 1 << 15, TASK_TRANSFERS = 32, TASK_BYTES = 32 << 20, TASK_BLOCKS = 32 };

static double transfers_of(const struct ior_size *size)
{
    return (double)size->count * size->segments;
}

/* Blocks keep their size where there are several, since it decides who shares a stripe. */
static void cut(struct ior_size *size, double transfers)
{
    double before = transfers_of(size), segments = transfers / size->count;
    if (segments >= TASK_BLOCKS / 4.0) {
        size->segments = (int)lround(segments);
    } else {
        size->segments = (int)ceil(segments);
        size->count = (int)MAX(lround(transfers / size->segments), 1);
    }
    size->scale *= before / transfers_of(size);
}

bool ior_size_stop_at(struct ior_size *size, double bytes)
{
    double transfers = MAX(bytes / size->tasks / size->transfer, 1);
    if (transfers >= (1 - IOR_ROUNDING) * transfers_of(size))
        return false;
    cut(size, transfers);
    size->scale = transfers / transfers_of(size);
    return true;
}

void ior_size_take_part(struct ior_size *size)
{
    double filling = (double)TASK_BYTES / size->transfer;
    if (!size->own_files && size->segments > 1)
        filling = MIN(filling, (double)TASK_BLOCKS * size->count);
    double transfers =
        ceil(fmax(fmax(filling, TASK_TRANSFERS), (double)PART_TRANSFERS / size->tasks));
    size->is_part = transfers_of(size) > 2 * transfers;
    if (size->is_part)
        cut(size, transfers);
}
