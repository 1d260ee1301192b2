#include "sim/aftermath.h"

#include "base/message.h"
#include "rank/offspring.h"
#include "sim/seat.h"

/* A child may never end, and each of its steps takes real time. */
enum { MOST_LATE_STEPS = 50000 };

static struct {
    struct run_durability *result;
    sim_time written; /* when the caches were last found empty */
    bool is_writing, has_late_writes;
    int steps;
} aftermath;

static void stop_if_over(void)
{
    if (aftermath.is_writing || offspring_are_working())
        return;
    aftermath.result->time = aftermath.written;
    if (aftermath.has_late_writes)
        seat_note_durable(aftermath.written);
    engine_stop();
}

static void on_written(G_GNUC_UNUSED void *unused)
{
    aftermath.is_writing = false;
    aftermath.written = engine_now();
    stop_if_over();
}

static void write_out(void)
{
    aftermath.is_writing = true;
    storage_write_out(CALLBACK(on_written, NULL));
}

static void on_child_step(bool wrote)
{
    if (++aftermath.steps > MOST_LATE_STEPS)
        message_fatal("a child process is still at work %d calls after the last rank has ended, so "
                      "it is not known when the data is durable",
                      MOST_LATE_STEPS);
    aftermath.has_late_writes |= wrote;
    if (wrote && !aftermath.is_writing)
        write_out();
    else
        stop_if_over();
}

void aftermath_begin(struct run_durability *durability)
{
    aftermath.result = durability;
    offspring_outlive_ranks(on_child_step);
    write_out();
}
