#include "sim/seat.h"

#include "engine/engine.h"
#include "models/storage/sharing.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct commons *commons;
static struct seat *seat;
static sim_time origin;

void seat_take(const char *commons_name, sim_time start)
{
    commons = commons_open(commons_name);
    origin = start;
    for (int i = 0; commons && !seat && i < commons->seats_used; i++)
        if (commons->seats[i].stand_in == syscall(SYS_getpid))
            seat = &commons->seats[i];
    if (seat)
        seat->stage = SEAT_WANTS_FILES;
}

void seat_abandon(void)
{
    if (seat)
        commons_close();
}

/* The order of the seats decides a tie. */
static bool is_first(sim_time now)
{
    for (const struct seat *other = commons->seats; other < commons->seats + commons->seats_used;
         other++) {
        if (other == seat || !other->stand_in || other->stage == SEAT_LEFT || other->is_blocked)
            continue;
        sim_time theirs = MAX(other->reported, other->asked);
        if (other->end != TIME_NEVER ? other->end < now : theirs < now + (other < seat))
            return false;
    }
    return true;
}

/* The keeper follows the stand-in's reports, and SIGCHLD has that make one at once. It lowers the
 * horizon before it frees a seat, so they are read in the other order. */
static bool wait_until_allowed(bool needs_turn)
{
    sim_time now = origin + engine_now();
    if (now > seat->asked) {
        seat->asked = now;
        commons_tell_of_change();
    }
    for (bool has_reported = false;;) {
        uint32_t changes = commons_count_changes();
        if (commons->is_closed || engine_is_stopping())
            return false;
        if ((!needs_turn || is_first(now)) && now <= commons->horizon)
            return true;
        if (!has_reported && now > commons->horizon)
            has_reported = syscall(SYS_kill, seat->stand_in, SIGCHLD) == 0;
        commons_await_change(changes);
    }
}

static bool await_turn(void)
{
    return wait_until_allowed(true);
}

static sim_time pass_horizon(void)
{
    sim_time horizon = wait_until_allowed(false) ? commons->horizon : TIME_NEVER;
    return horizon == TIME_NEVER ? TIME_NEVER : MAX(horizon - origin, engine_now()) + 1;
}

void seat_begin(void)
{
    if (!seat || seat->stage != SEAT_HAS_FILES)
        return;
    storage_share(&(struct storage_sharing){origin, seat->stand_in, .find = commons_find,
                                            .await_turn = await_turn});
    commons_take_files(seat);
    engine_set_gate(0, pass_horizon);
}

void seat_end(void)
{
    if (!seat || !storage_sharing.user)
        return;
    GByteArray *files = storage_give_back();
    storage_share(NULL);
    engine_set_gate(TIME_NEVER, NULL);
    commons_put_files(seat, files);
    seat->end = origin + engine_now();
    commons_tell_of_change();
}

void seat_note_durable(sim_time time)
{
    for (sim_time known = seat ? commons->durable : TIME_NEVER; known < origin + time;)
        atomic_compare_exchange_weak(&commons->durable, &known, origin + time);
}
