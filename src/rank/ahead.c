/* A rank's program may run ahead of its fiber, past calls that need none of its memory. */
#include "rank/internal.h"
#include "rank/stretch.h"

static PER_PROCESS struct callback make_calls;

/* Compiled code may keep the places of thread-local variables, which differ between programs. */
static bool has_one_program(void)
{
    return rank_at(ranks_count() - 1)->application == 0;
}

bool rank_may_run_ahead(void)
{
    const struct rank *rank = rank_current;
    return compute_is_measured() && has_one_program() && !compute_has_threads() && !rank->loop &&
           !rank->debt.files && !rank->debt.notices && rank->debt.reading == 0 &&
           rank->debt.prepaid == 0;
}

struct work rank_run_ahead(site_id site, struct callback calls)
{
    struct rank_debt *debt = &rank_current->debt;
    stretch_close(site);
    struct work before = debt->work;
    debt->work = (struct work){0};
    debt->calls = true;
    make_calls = calls;
    return before;
}

/* The computing since the last of the calls is spent here too, to save a switch. */
void rank_catch_up(site_id site)
{
    struct rank *rank = rank_current;
    if (G_LIKELY(!rank->debt.calls))
        return;
    stretch_close(site);
    struct rank_debt since = rank->debt;
    site_id last = rank->site;
    rank->debt = (struct rank_debt){.last_read = since.last_read};
    ranks_runtime()->suspend();
    rank->roams = true;
    callback_run(make_calls);
    rank->site_is_set = false;
    rank->site = last;
    since.work.time += rank->debt.work.time; /* too little to have been spent */
    rank->debt.work = since.work;
    rank->debt.prepaid = since.prepaid;
    rank_reach_call(site == SITE_UNKNOWN ? engine.site : site);
    home_move(rank->place.rank);
    rank->roams = false;
    ranks_runtime()->resume();
    rank->debt.reading += since.reading;
    rank->debt.files |= since.files;
    rank->debt.notices |= since.notices;
}
