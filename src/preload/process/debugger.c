#include "preload/process/debugger.h"

#include "base/message.h"
#include "overlay/overlay.h"
#include "preload/loader/interpose.h"
#include "rank/footprint.h"

#include <sys/prctl.h>

enum { LOOK_MICROSECONDS = 50000 };

static gint64 chosen = -1;

bool debugger_check_setting(GError **error)
{
    const char *text = ranks_settings()->rank_debug;
    if (!*text)
        return true;
    if (!g_ascii_string_to_signed(text, 10, 0, ranks_count() - 1, &chosen, NULL))
        return error_set(error, "rank.debug=%s: the ranks are 0 to %d", text, ranks_count() - 1);
    return overlay_kind() == OVERLAY_NONE ||
           error_set(error, "rank.debug: no debugger can attach within a view of the files, as "
                            "with io.data=discard or node-local disks");
}

void debugger_await(void)
{
    if (G_LIKELY(rank_current->place.rank != chosen))
        return;
    IN_SIMULATOR;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    message_print("%s waits for a debugger: gdb -p %d", rank_describe(rank_current),
                  rank_process_id(rank_current));
    while (!footprint_finds_debugger() && !engine_is_stopping())
        g_usleep(LOOK_MICROSECONDS);
}
