#include "launch/seating.h"

#include "base/message.h"
#include "models/storage/sharing.h"
#include "rank/children/children.h"

#include <sys/mman.h>
#include <unistd.h>

static struct commons *commons;
static int descriptors[COMMONS_SEATS]; /* of the seats' files */
static int borrowers;

/* What a program's output sets off comes at no time that the programs were told of. They may be
 * past it already, so it keeps out of their queues, and runs repeat. */
static bool has_turn(void)
{
    return borrowers == 0 || engine_now() >= commons->horizon;
}

void seating_begin(struct commons *given)
{
    commons = given;
    storage_share(&(struct storage_sharing){
        .user = getpid(), .places_apart = true, .find = commons_find, .await_turn = has_turn});
}

static void offer_seat(struct children_program program)
{
    int number = 0;
    while (number < commons->seats_used && commons->seats[number].stand_in)
        number++;
    if (number == COMMONS_SEATS)
        message_fatal("over %d MPI programs run at once", COMMONS_SEATS);
    struct seat *seat = &commons->seats[number];
    commons->horizon = engine_now();
    *seat = (struct seat){.reported = engine_now(), .end = TIME_NEVER};
    seat->stand_in = program.id;
    commons->seats_used = MAX(commons->seats_used, number + 1);
}

static void lend(struct seat *seat)
{
    int fd = descriptors[seat - commons->seats] = memfd_create("farside-files", MFD_CLOEXEC);
    g_snprintf(seat->files, sizeof seat->files, "/proc/%d/fd/%d", getpid(), fd);
    commons_put_files(seat, storage_lend());
    commons->horizon = engine_now();
    seat->stage = SEAT_HAS_FILES;
    borrowers++;
}

/* Commands may follow on its end, so the others wait for those. */
static void see_off(struct seat *seat)
{
    commons->horizon = engine_now();
    if (seat->stage == SEAT_HAS_FILES) {
        if (seat->end != TIME_NEVER)
            commons_take_files(seat);
        close(descriptors[seat - commons->seats]);
        borrowers--;
    }
    seat->stage = SEAT_LEFT;
}

/* `program` is NULL if it has ended. */
static void update_seat(struct seat *seat, const struct children_program *program)
{
    if (seat->stage != SEAT_LEFT && (!program || (program->is_due && seat->end <= engine_now())))
        see_off(seat);
    if (!program) {
        seat->stand_in = 0;
        return;
    }
    if (seat->stage == SEAT_WANTS_FILES)
        lend(seat);
    seat->reported = MAX(seat->reported, program->until + 1);
    seat->is_blocked = program->is_blocked;
}

static bool any_is_leaving(void)
{
    for (int i = 0; i < commons->seats_used; i++)
        if (commons->seats[i].stand_in && commons->seats[i].stage == SEAT_LEFT)
            return true;
    return false;
}

void seating_update(void)
{
    g_autoptr(GArray) programs = children_programs();
    g_autoptr(GHashTable) unseated = g_hash_table_new(NULL, NULL);
    struct children_program *all = (struct children_program *)programs->data;
    for (unsigned i = 0; i < programs->len; i++)
        g_hash_table_insert(unseated, GINT_TO_POINTER(all[i].id), &all[i]);
    for (struct seat *seat = commons->seats; seat < commons->seats + commons->seats_used; seat++) {
        void *program = NULL;
        g_hash_table_steal_extended(unseated, GINT_TO_POINTER(seat->stand_in), NULL, &program);
        if (seat->stand_in)
            update_seat(seat, program);
    }
    for (unsigned i = 0; i < programs->len; i++)
        if (g_hash_table_contains(unseated, GINT_TO_POINTER(all[i].id)))
            offer_seat(all[i]);
    if (!any_is_leaving())
        commons->horizon = MAX(commons->horizon, engine_next_time());
    commons_tell_of_change();
}
