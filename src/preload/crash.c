#include "preload/crash.h"

#include "base/message.h"
#include "base/units.h"
#include "preload/libc/heap.h"
#include "preload/libc/memory.h"
#include "preload/loader/interpose.h"
#include "preload/loader/private.h"
#include "preload/posix/posix.h"
#include "preload/signals.h"
#include "preload/waits/context.h"
#include "rank/aside.h"
#include "rank/footprint.h"
#include "rank/measure/holdings.h"
#include "rank/stack.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { HANDLER_STACK = 1 << 20, SECONDS_TO_REPORT = 60, LARGEST_PUSH = 4096 };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

static bool has_source_line(const void *address)
{
    return private_holds(address) && strchr(site_describe(site_of_address(address)), ':');
}

/* The innermost line of the program, which may have crashed in a library or in MPI. */
static const char *find_line(const ucontext_t *context)
{
    const char *instruction = context_registers(context).instruction;
    objects_scan();
    if (!object_holding(instruction)) /* a call through a bad pointer */
        return site_describe(site_of_address(context_caller(context)));
    /* A site is named by the address after its call. */
    if (has_source_line(instruction + 1))
        return site_describe(site_of_address(instruction + 1));
    const void *found = rank_find_caller(instruction, has_source_line);
    if (!has_source_line(found))
        found = rank_find_caller(instruction, private_holds);
    return site_describe(site_of_address(found == instruction ? instruction + 1 : found));
}

static GString *describe_signal(const siginfo_t *info)
{
    GString *text = g_string_new(NULL);
    int number = info->si_signo;
    g_string_printf(text, "SIG%s (%s)", sigabbrev_np(number), sigdescr_np(number));
    if ((number == SIGSEGV || number == SIGBUS) && info->si_code > 0 && info->si_code != SI_KERNEL)
        g_string_append_printf(text, " at address 0x%" G_GINTPTR_MODIFIER "x",
                               (guintptr)info->si_addr);
    if (memory_last_refusal() > 0)
        g_string_append_printf(text, "\n  memory ran out before this, at an allocation of %s; %s",
                               units_format((double)memory_last_refusal(), UNIT_SIZE).text,
                               MESSAGE_MEMORY_ADVICE);
    return text;
}

static void report(int number, siginfo_t *info, void *context)
{
    static PER_PROCESS bool reporting;
    bool in_program = called_by_rank();
    if (aside_is_offered)
        rank_enter_simulator();
    rank_in_program = false;
    if (reporting) {
        static const char text[] = "farside: the crash has damaged the simulator itself\n";
        REAL(write)(STDERR_FILENO, text, sizeof text - 1);
        _exit(128 + number);
    }
    reporting = true;
    heap_abandon();
    REAL(signal)(SIGALRM, SIG_DFL);
    REAL(alarm)(SECONDS_TO_REPORT); /* the crashed code may hold a lock */
    ranks_flush_output();

    if (number == SIGBUS)
        posix_explain_bus_error(info->si_addr);
    const char *what = describe_signal(info)->str;
    if (!rank_is_main_thread())
        rank_current = rank_of_thread();
    if (!rank_current)
        message_fatal("%s: %s while this call was under way, at %s\n"
                      "  check that its buffers are large enough and still allocated",
                      site_describe(engine.site), what,
                      site_describe(site_of_address(context_registers(context).instruction + 1)));
    const char *who = rank_describe(rank_current);
    const char *line = find_line(context);
    if (number == SIGSEGV && rank_is_main_thread() &&
        stack_has_overflowed(rank_current->place.rank,
                             context_registers(context).stack - LARGEST_PUSH))
        stack_fail(who, line, what);
    message_fatal("%s, %s: %s%s", who, line, what,
                  in_program ? "" : "\n  it happened inside the call; check its arguments");
}

static void crash(int number, siginfo_t *info, void *context)
{
    if (!signals_offer_crash(number, info, context))
        report(number, info, context);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if ((number == SIGSEGV || number == SIGBUS) && holdings_take_fault(context))
        return;
    int error = errno;
    bool is_protected = number == SIGSEGV && info->si_code == SEGV_ACCERR;
    if (number == SIGTRAP && info->si_code == TRAP_TRACE)
        footprint_take_step(context);
    else if (!is_protected || !posix_take_fault(info->si_addr, context_was_writing(context),
                                                context_registers(context).instruction + 1))
        crash(number, info, context);
    errno = error;
}

void crash_catch(void)
{
    REAL(sigaltstack)(&(stack_t){.ss_sp = g_malloc(HANDLER_STACK), .ss_size = HANDLER_STACK}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
        REAL(sigaction)(crash_signals[i], &action, NULL);
}

bool crash_is_signal(int number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
        if (number == crash_signals[i])
            return true;
    return false;
}
