#include "models/storage/backlog.h"

#include "models/storage/writeback.h"

static int64_t backlog[BACKLOG_STAGES];
static struct wait_list until_empty;

static void tell_if_empty(void)
{
    if (backlog[BACKLOG_ASKED] == 0 && backlog[BACKLOG_BUFFERED] == 0)
        wait_list_broadcast(&until_empty);
}

void backlog_enter(enum backlog_stage stage, int64_t bytes)
{
    backlog[stage] += bytes;
}

void backlog_leave(enum backlog_stage stage, int64_t bytes)
{
    backlog[stage] -= bytes;
    tell_if_empty();
}

struct storage_backlog storage_backlog(void)
{
    struct storage_backlog now = {.cached_for = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                  .buffered = backlog[BACKLOG_BUFFERED]};
    for (int id = 0; id < storage_device_count(); id++) {
        g_array_append_val(now.cached_for, device_at(id)->cached);
        now.cached += device_at(id)->cached;
    }
    return now;
}

void storage_write_out(struct callback durable)
{
    wait_list_add(&until_empty, durable);
    writeback_stop_gathering();
    tell_if_empty();
}
