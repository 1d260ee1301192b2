#include "preload/runtime.h"

#include "base/message.h"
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
#include "preload/process/debugger.h"
#include "preload/process/forks.h"
#include "preload/process/isolation.h"
#include "preload/process/programs.h"
#include "preload/signals.h"
#include "preload/waits/notices.h"
#include "preload/waits/spin.h"
#include "preload/waits/stall.h"
#include "preload/waits/threads.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"
#include "rank/children/children.h"
#include "rank/folded.h"
#include "sim/files.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

bool called_by_rank(void)
{
    return rank_in_program || (rank_of_thread() && !rank_is_main_thread());
}

/* A rank's child is an ordinary process. */
static void leave_simulation(void)
{
    if (called_by_rank())
        streams_inherit();
    rank_in_program = false;
    rank_current = rank_of_process = NULL;
}

/* A process that runs another program of the job has inherited none of this. */
static void prepare_process(void)
{
    surroundings_init();
    life_catch_exits();
    pthread_atfork(NULL, NULL, leave_simulation);
}

static bool init(GError **error)
{
    static const struct children_parents parents = {vigil_is_kept, vigils_are_kept, vigil_tell,
                                                    stall_watch, notices_post_signal};
    children_set_parents(&parents);
    host_descriptor_limit(); /* raises it, as one process may hold the open files of every rank */
    visit_note_process();
    memory_init();
    prepare_process();
    crash_catch();
    if (ranks_are_processes)
        folded_map(NULL, NULL); /* so that all get the same pages */
    else
        spin_watch();
    return debugger_check_setting(error) && private_make_copies(0, error);
}

static _Noreturn void serve(struct rank *rank)
{
    visit_note_process();
    crash_catch();
    spin_watch();
    signals_begin_in_rank();
    rank_serve(rank);
}

static pid_t make_process(struct rank *rank)
{
    sim_files_move_to(rank->place.host); /* the view notes that at the fork */
    rank->application = programs_number_of(rank);
    pid_t child = forks_make_sharer();
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    programs_become_own(rank);
    serve(rank);
}

void runtime_join(struct rank *rank)
{
    prepare_process();
    g_autoptr(GError) error = NULL;
    if (!private_make_copies(0, &error)) {
        message_print("%s", error->message);
        _exit(EXIT_FAILURE);
    }
    serve(rank);
}

static void give_notices(void)
{
    notices_give();
    signals_give_deferred();
}

static void resume(void)
{
    sim_files_move_to(rank_current->place.host);
    stall_resume();
    if (ranks_are_processes) {
        spin_resume();
        return;
    }
    standard_resume();
    surroundings_resume();
    arguments_resume();
    threads_resume();
    notices_resume();
}

static void suspend(void)
{
    threads_suspend();
    if (ranks_are_processes) {
        standard_flush();
        return;
    }
    notices_suspend();
    arguments_suspend();
    surroundings_suspend();
    standard_suspend();
}

static void flush_output(void)
{
    standard_flush_all();
    if (rank_current && !ranks_are_processes)
        surroundings_suspend();
}

const struct rank_runtime preload_runtime = {.choose_isolation = isolation_choose,
                                             .init = init,
                                             .make_process = make_process,
                                             .begin_at_home = signals_begin_at_home,
                                             .resume = resume,
                                             .suspend = suspend,
                                             .flush_output = flush_output,
                                             .working_folder = surroundings_folder,
                                             .spend_on_files = posix_spend_owed,
                                             .give_notices = give_notices,
                                             .touch = posix_touch};
