#include "replay/play/children.h"

#include "rank/offspring.h"

static bool is_for_child(int op)
{
    bool is_request = op >= TRACE_POSIX + POSIX_START_READ && op <= TRACE_POSIX + POSIX_AWAIT;
    return op == TRACE_COMPUTE || op == TRACE_SLEEP ||
           (op >= TRACE_POSIX && op != TRACE_POSIX + POSIX_CUE && !is_request);
}

static void add_step(const struct player *reader, struct offspring *child)
{
    const struct trace_record *record = reader->record;
    if (!is_for_child(record->op))
        player_fail(reader, "cannot be done by a child");
    player_refuse_negative(reader, record);
    struct offspring_step step = {0};
    if (record->op >= TRACE_POSIX)
        step.call = player_posix_call(record);
    else if (record->op == TRACE_SLEEP)
        step.burst = (struct burst_event){.kind = BURST_SLEEP, .duration = record->values[0]};
    else
        step.burst = player_computing(reader, record->values);
    /* Others count its steps, so one that takes no time must stay. */
    if (record->op < TRACE_POSIX && step.burst.duration == 0)
        step.call = offspring_follow_call(child, 0);
    offspring_add(child, step);
}

/* Each must exist before another begins to wait for it, so there is one pass to make them. */
static void read_children(const struct player *player, bool only_to_make)
{
    struct trace_record record = {0};
    struct player reader = {player->job, .cursor.rank = player->cursor.rank, .record = &record};
    int number = 0;
    while (player_read(&reader, &record)) {
        number += record.op == TRACE_CHILD;
        if (record.op == TRACE_CHILD && only_to_make)
            offspring_new(rank_current, player_site(player, record.site));
        else if (record.op != TRACE_CHILD && number > 0 && !only_to_make)
            add_step(&reader, offspring_find(rank_current, number));
    }
    trace_record_clear(&record);
}

void children_load(struct player *player)
{
    if (player->has_children)
        return;
    player->has_children = true;
    read_children(player, true);
    read_children(player, false);
}
