#include "overlay/supervisor/time_calls.h"

#include "overlay/supervisor/filter.h"
#include "overlay/supervisor/outside.h"
#include "overlay/supervisor/timeouts.h"
#include "overlay/supervisor/timers.h"

#include <sys/syscall.h>

static const struct trap_row rows[] = {
    {SYS_clock_gettime, .handle = clocks_get_time},
    {SYS_gettimeofday, .handle = clocks_get_time_of_day},
    {SYS_time, .handle = clocks_get_seconds},
    {SYS_times, .handle = clocks_get_ticks},
    {SYS_alarm, .handle = timers_alarm},
    {SYS_setitimer, timers_set_interval, .only = {1, ITIMER_REAL}},
    {SYS_getitimer, timers_get_interval, .only = {1, ITIMER_REAL}},
    {SYS_timer_create, .handle = timers_create},
    {SYS_timer_delete, .handle = timers_delete},
    {SYS_timer_settime, .handle = timers_set},
    {SYS_timer_gettime, .handle = timers_get},
    {SYS_timerfd_create, .handle = timers_create},
    {SYS_timerfd_settime, .handle = timers_set},
    {SYS_timerfd_gettime, .handle = timers_get},
};

const struct trap_row *time_calls_next(const struct trap_row *row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (row == &rows[i])
            return i + 1 < G_N_ELEMENTS(rows) ? row + 1 : timeouts_next(NULL);
    return row ? timeouts_next(row) : rows;
}

const struct trap_row *time_calls_match(const struct trap *trap)
{
    const struct trap_row *row = time_calls_next(NULL);
    while (row && !filter_stops(row, trap))
        row = time_calls_next(row);
    return row;
}

/* That is a deed. With threads, the others go on meanwhile. */
static bool whole_process_sleeps(const struct trap *trap)
{
    const struct tracee_process *process = trap->tracee->process;
    return (trap->row->number == SYS_nanosleep || trap->row->number == SYS_clock_nanosleep) &&
           family_includes(process) && !process->relative->blocks_rank &&
           process->threads.length == 1 && timeouts_end_of_sleep(trap) > clocks_now(process);
}

bool time_calls_begin(struct tracee *tracee)
{
    struct trap trap;
    if (!clocks_govern(tracee->process) || !trap_begin(&trap, tracee) ||
        !(trap.row = time_calls_match(&trap)) || whole_process_sleeps(&trap))
        return false;
    tracee->intent = (struct tracee_intent){0};
    trap_end(&trap, trap.row->handle(&trap));
    return true;
}

static sim_time first_due(const struct tracee_process *process)
{
    return MIN(timeouts_first(process), timers_first(process));
}

static void expire(const struct tracee_process *process)
{
    timeouts_expire(process, family_now(process->relative->family));
    timers_expire(process, family_now(process->relative->family));
}

void time_calls_expire(const struct brood *brood)
{
    for (const GList *member = brood->members.head; member; member = member->next)
        expire(member->data);
}

sim_time time_calls_expire_orphans(void)
{
    sim_time left = TIME_NEVER;
    for (const GList *link = family_orphans(); link; link = link->next) {
        const struct tracee_process *process = link->data;
        expire(process);
        if (first_due(process) != TIME_NEVER)
            left = MIN(left, MAX(first_due(process) - family_now(process->relative->family), 0));
    }
    return left;
}

static bool waits_for_time(const struct brood *brood)
{
    for (const GList *member = brood->members.head; member; member = member->next) {
        const struct tracee_process *process = member->data;
        const struct tracee *first = process->threads.head->data;
        if (process->relative->reported.alarm != TIME_NEVER ||
            (first->hold == HOLD_ASLEEP && clocks_govern(process)))
            return true;
    }
    return false;
}

void time_calls_report(const struct brood *brood)
{
    for (const GList *member = brood->members.head; member; member = member->next) {
        const struct tracee_process *process = member->data;
        sim_time *reported = &process->relative->reported.alarm;
        if (first_due(process) != *reported)
            family_remark(process,
                          (struct deed){DEED_ALARM, .amount = *reported = first_due(process)});
    }
    bool matters = waits_for_time(brood);
    for (const GList *member = brood->members.head; matters && member; member = member->next) {
        const struct tracee_process *process = member->data;
        enum deed_outside outside = outside_awaited(process);
        if (outside != process->relative->reported.outside)
            family_remark(process, (struct deed){DEED_OUTSIDE, .detail = (int)outside});
        process->relative->reported.outside = outside;
    }
}
