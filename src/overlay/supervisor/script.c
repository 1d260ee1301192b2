#include "overlay/supervisor/script.h"

#include "overlay/request.h"
#include "overlay/supervisor/calls.h"
#include "overlay/supervisor/chronicle.h"
#include "overlay/supervisor/vdso.h"

#include <fcntl.h>
#include <sys/syscall.h>

enum { LONGEST_OWN_WAIT_US = 3000000 };

static void leave_family(struct tracee_process *process)
{
    chronicle_spoil(process->relative->chronicle, "what a debugger or a privileged program did");
    process->relative->family->has_let_one_go = true;
    family_note_end(process, &(siginfo_t){.si_code = CLD_EXITED});
    process->is_let_go = true;
}

/* A traced process would not get the privileges. */
static bool runs_privileged_program(struct trap *trap)
{
    g_auto(spot) at = {0};
    trap->row = &(const struct trap_row){.path = 1};
    return trap_walk(trap, 1, WALK_FOLLOW, &at) == 0 && at.file.original &&
           at.file.status.st_mode & (S_ISUID | S_ISGID);
}

/* The simulator's own pipes are all closed on exec. */
static bool is_transfer_of_program(pid_t id, long number, int fd)
{
    g_autofree char *info = g_strdup_printf("fdinfo/%d", fd);
    return (number == SYS_read || number == SYS_readv || number == SYS_preadv2 ||
            number == SYS_write || number == SYS_writev || number == SYS_pwritev2) &&
           !(tracee_figure(id, info, "flags") & O_CLOEXEC);
}

static bool has_long_been_still(struct stand_in *stand_in)
{
    int64_t switches = tracee_figure(stand_in->simulation, "status", "\nvoluntary_ctxt_switches");
    if (switches != stand_in->switches)
        stand_in->still_since = g_get_monotonic_time();
    stand_in->switches = switches;
    return g_get_monotonic_time() - stand_in->still_since > LONGEST_OWN_WAIT_US;
}

static bool is_asleep(pid_t id)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", id), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tS");
}

/* It may wait for a command that is held, so the script's clock must then go on without it. */
static bool simulation_is_blocked(struct stand_in *stand_in)
{
    pid_t id = stand_in->simulation;
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", id), *call = NULL;
    if (!id || !is_asleep(id))
        return false;
    char *rest = "";
    long number = g_file_get_contents(path, &call, NULL, NULL) && g_ascii_isdigit(*call)
                      ? strtol(call, &rest, 10)
                      : -1;
    return is_transfer_of_program(id, number, (int)strtol(rest, NULL, 16)) ||
           has_long_been_still(stand_in);
}

static void become_stand_in(struct tracee *tracee)
{
    struct relative *relative = tracee->process->relative;
    chronicle_spoil(relative->chronicle, "what an MPI program did");
    vdso_restore(tracee);
    relative->stand_in.is_one = true;
    if (!relative->restarts)
        relative->began = relative->family->request.now;
}

static void advance(struct tracee *tracee, uint64_t address)
{
    struct relative *relative = tracee->process->relative;
    struct stand_in *stand_in = &relative->stand_in;
    struct overlay_advance report;
    if (!tracee_read(tracee, address, &report, sizeof report))
        return;
    if (!stand_in->is_one)
        become_stand_in(tracee);
    report.began = relative->began;
    tracee_write(tracee, address, &report, sizeof report);
    stand_in->is_blocked = report.until == stand_in->until && simulation_is_blocked(stand_in);
    stand_in->until = report.until;
    if (stand_in->is_blocked)
        return;
    family_remark(tracee->process, (struct deed){DEED_PROGRAM, .amount = report.until});
    relative->has_news = true;
    tracee->intent.deed.kind = DEED_SLEEP;
}

static void note_open_files(struct chronicle *chronicle, pid_t id)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", id);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct stat file;
        if (tracee_stat_descriptor(id, (int)strtol(name, NULL, 10), &file) == 0)
            chronicle_note_use(chronicle, &file);
    }
}

static void restart(const struct tracee_process *process, int fd)
{
    struct relative *relative = process->relative;
    for (const GList *member = relative->brood->members.head; member; member = member->next) {
        const struct tracee_process *other = member->data;
        pid_t simulation = other->relative->stand_in.simulation;
        if (other != process)
            note_open_files(relative->chronicle, simulation ? simulation : other->id);
    }
    chronicle_hand_over(relative->chronicle, process->id, fd);
    chronicle_spoil(relative->chronicle, "what an MPI program did");
    relative->restarts = true;
}

static void serve(struct trap *trap)
{
    uint64_t request = trap_argument(trap, 1);
    if (request == OVERLAY_ADVANCE)
        advance(trap->tracee, trap_argument(trap, 2));
    else if (request == OVERLAY_LET_GO)
        leave_family(trap->tracee->process);
    else if (request == OVERLAY_EXCUSE)
        trap->tracee->process->relative->is_excused = trap_argument(trap, 2);
    else if (request == OVERLAY_RESTART)
        restart(trap->tracee->process, (int)trap_argument(trap, 2));
}

bool script_call_begins(struct tracee *tracee)
{
    struct trap trap;
    tracee->intent = (struct tracee_intent){0};
    if (!trap_begin(&trap, tracee))
        return false;
    if (tracee->given.orig_rax == SYS_prctl && (uint32_t)trap_argument(&trap, 0) == OVERLAY_PRCTL) {
        serve(&trap);
        return false;
    }
    if (tracee->given.orig_rax == SYS_execve && runs_privileged_program(&trap)) {
        leave_family(tracee->process);
        return false;
    }
    const struct relative *relative = tracee->process->relative;
    trap.row = calls_find(tracee->given.orig_rax);
    if (!relative->stand_in.is_one)
        chronicle_call_begins(relative->chronicle, &trap);
    return !relative->stand_in.is_one;
}

void script_call_ends(struct tracee *tracee, long result)
{
    if (tracee->intent.under_way)
        chronicle_call_ends(tracee->process->relative->chronicle, tracee, result);
}

bool script_awaits_report(const struct brood *brood)
{
    for (const GList *member = brood->members.head; member; member = member->next) {
        const struct tracee_process *process = member->data;
        const struct stand_in *stand_in = &process->relative->stand_in;
        const struct tracee *thread = process->threads.head->data;
        if (stand_in->is_one && !stand_in->is_blocked && !thread->hold && !thread->is_suspended)
            return true;
    }
    return false;
}

bool script_is_blocked(const struct tracee_process *process)
{
    struct stand_in *stand_in = &process->relative->stand_in;
    return stand_in->is_blocked && simulation_is_blocked(stand_in);
}
