/* A simulated probe says what its work is, in place of doing it. A fit runs each case hundreds of
 * times, and the host's memory and files would take far longer than the models do. */
#include "preload/posix/descriptor.h"

#include "models/storage/storage.h"

#include <string.h>

INTERPOSE void farside_spend_work(double flops, double traffic, double working_set, double pages)
{
    IN_SIMULATOR;
    rank_settle();
    rank_compute_work((struct work){time_from_seconds(flops / rank_host(rank_current)->speed), 0,
                                    (int64_t)traffic, (int64_t)working_set, (int64_t)pages});
}

static void spend_use(const struct visit *visit, struct posix_call open, struct posix_call transfer,
                      bool syncs)
{
    open.file = transfer.file = opening_take_number();
    visit_spend(visit, open);
    if (transfer.bytes > 0)
        visit_spend(visit, transfer);
    if (transfer.bytes > 0 && syncs)
        visit_spend(visit, (struct posix_call){POSIX_SYNC, .file = open.file});
    visit_spend(visit, (struct posix_call){POSIX_CLOSE, .file = open.file});
}

/* One phase in the life of a file of `size` bytes, by the name of the probe's test. */
INTERPOSE void farside_spend_phase(const char *phase, const char *name, int size, int bytes_read,
                                   int syncs)
{
    struct visit visit = visit_begin(CALLER);
    g_autofree char *path = storage_path(rank_working_folder(), name);
    if (strcmp(phase, "create") == 0)
        spend_use(&visit, (struct posix_call){POSIX_OPEN, .flags = POSIX_CREATED, .path = path},
                  (struct posix_call){POSIX_WRITE, .bytes = size}, syncs);
    else if (strcmp(phase, "reopen") == 0)
        spend_use(&visit, (struct posix_call){POSIX_OPEN, .bytes = size, .path = path},
                  (struct posix_call){POSIX_READ, .bytes = bytes_read}, false);
    else
        visit_spend(&visit,
                    (struct posix_call){strcmp(phase, "stat") == 0 ? POSIX_STAT : POSIX_UNLINK,
                                        .path = path});
    visit_end(&visit);
}
