#include "preload/runtime.h"

#include "overlay/host_file.h"
#include "preload/crash.h"
#include "preload/libc/arguments.h"
#include "preload/libc/memory.h"
#include "preload/libc/surroundings.h"
#include "preload/life.h"
#include "preload/loader/private.h"
#include "preload/posix/posix.h"
#include "preload/posix/standard.h"
#include "preload/posix/streams.h"
#include "preload/waits/notices.h"
#include "preload/waits/spin.h"
#include "preload/waits/stall.h"
#include "preload/waits/threads.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"
#include "rank/children/children.h"
#include "sim/files.h"

#include <pthread.h>

bool called_by_rank(void)
{
    return rank_in_program || (rank_current && !rank_is_main_thread());
}

/* A rank's child is an ordinary process. */
static void leave_simulation(void)
{
    if (called_by_rank())
        streams_inherit();
    rank_in_program = false;
    rank_current = NULL;
}

static bool init(GError **error)
{
    static const struct children_parents parents = {vigil_is_kept, vigils_are_kept, vigil_tell,
                                                    stall_watch, notices_post_signal};
    children_set_parents(&parents);
    host_descriptor_limit(); /* raises it, as one process holds the open files of every rank */
    visit_note_process();
    memory_init();
    surroundings_init();
    life_catch_exits();
    crash_catch();
    spin_watch();
    pthread_atfork(NULL, NULL, leave_simulation);
    return private_make_copies(0, error);
}

static void resume(void)
{
    sim_files_move_to(rank_current->place.host);
    standard_resume();
    surroundings_resume();
    arguments_resume();
    threads_resume();
    notices_resume();
}

static void suspend(void)
{
    threads_suspend();
    notices_suspend();
    arguments_suspend();
    surroundings_suspend();
    standard_suspend();
}

static void flush_output(void)
{
    standard_flush_all();
    if (rank_current)
        surroundings_suspend();
}

const struct rank_runtime preload_runtime = {
    init,         resume,     suspend, flush_output, surroundings_folder, posix_spend_owed,
    notices_give, posix_touch};
