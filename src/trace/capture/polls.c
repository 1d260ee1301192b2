#include "trace/capture/polls.h"

#include <string.h>

enum { LONGEST_CYCLE = 16 };

struct poll_loop {
    int length;      /* of the cycle, or of what may become one */
    int position;    /* which record of the cycle is expected next */
    int64_t rounds;  /* 0 until the cycle has begun again */
    int64_t skipped; /* further polls of the cycle, which had no records */
    struct trace_record cycle[LONGEST_CYCLE];
};

static bool may_be_in_loop(const struct trace_record *record)
{
    if (record->op == TRACE_COMPUTE)
        return record->values[COMPUTE_TIME] < POLL_PAUSE && record->values[COMPUTE_FLOPS] == 0;
    return record->op == TRACE_SLEEP || trace_record_is_miss(record);
}

static bool same_inputs(const struct trace_record *a, const struct trace_record *b)
{
    if (a->op != b->op || a->site != b->site)
        return false;
    size_t count = (size_t)(trace_record_field(a, trace_ops()[a->op].input_count) - a->values);
    return count <= b->count && memcmp(a->values, b->values, count * sizeof *a->values) == 0;
}

static void put_first(const struct poll_loop *loop, int count, struct record_sink sink)
{
    for (int i = 0; i < count; i++)
        sink.put(&loop->cycle[i], sink.context);
}

static void put_cycle(const struct poll_loop *loop, int64_t times, struct record_sink sink)
{
    int64_t values[] = {loop->length, times};
    if (times != 1 && (times > 1 || loop->length > 1))
        sink.put(&(struct trace_record){.op = TRACE_LOOP, .values = values, .count = 2},
                 sink.context);
    put_first(loop, loop->length, sink);
}

static void discard(struct poll_loop **loop)
{
    for (int i = 0; i < LONGEST_CYCLE; i++)
        trace_record_clear(&(*loop)->cycle[i]);
    free(*loop);
    *loop = NULL;
}

void polls_flush(struct poll_loop **loop, struct record_sink sink)
{
    if (!*loop)
        return;
    int polls = 0;
    for (int i = 0; i < (*loop)->length; i++)
        polls += trace_ops()[(*loop)->cycle[i].op].poll;
    put_cycle(*loop, (*loop)->rounds ? (*loop)->rounds + (*loop)->skipped / polls : 1, sink);
    put_first(*loop, (*loop)->position, sink);
    discard(loop);
}

/* A poll that repeats an earlier one closes the cycle. What came before that one is not in it. */
static bool close_cycle(struct poll_loop *loop, const struct trace_record *record,
                        struct record_sink sink)
{
    int first = 0;
    while (first < loop->length && !same_inputs(&loop->cycle[first], record))
        first++;
    if (first == loop->length || !trace_ops()[record->op].poll)
        return false;
    put_first(loop, first, sink);
    loop->length -= first;
    for (int i = 0; first > 0 && i < loop->length; i++)
        trace_record_copy(&loop->cycle[i], &loop->cycle[first + i]);
    loop->rounds = 1;
    return true;
}

/* Returns whether the record belongs to the loop. */
static bool follow(struct poll_loop **held, const struct trace_record *record,
                   struct record_sink sink)
{
    struct poll_loop *loop = *held;
    if (loop->rounds == 0 && !close_cycle(loop, record, sink)) {
        if (!may_be_in_loop(record) || loop->length == LONGEST_CYCLE)
            return false;
        trace_record_copy(&loop->cycle[loop->length++], record);
        return true;
    }
    struct trace_record *expected = &loop->cycle[loop->position];
    if (!same_inputs(expected, record))
        return false;
    if (!may_be_in_loop(record)) {
        int64_t start = expected->start;
        trace_record_copy(expected, record);
        expected->duration += expected->start - start;
        expected->start = start;
        put_cycle(loop, 0, sink);
        discard(held);
    } else if (++loop->position == loop->length) {
        loop->position = 0;
        loop->rounds++;
    }
    return true;
}

void polls_add(struct poll_loop **loop, const struct trace_record *record, struct record_sink sink)
{
    if (*loop) {
        if (follow(loop, record, sink))
            return;
        polls_flush(loop, sink);
    }
    if (!trace_record_is_miss(record)) {
        sink.put(record, sink.context);
        return;
    }
    *loop = trace_grow(NULL, &(size_t){0}, 1, sizeof **loop);
    trace_record_copy(&(*loop)->cycle[(*loop)->length++], record);
}

void polls_add_repeated(struct poll_loop **loop, const struct trace_record *record, int64_t polls,
                        int64_t lone_polls, struct record_sink sink)
{
    bool in_cycle = *loop && (*loop)->rounds > 0 && trace_ops()[record->op].poll;
    if (in_cycle)
        (*loop)->skipped += polls;
    /* One that succeeded is replayed until it does so again. */
    if (in_cycle || (trace_ops()[record->op].poll && !trace_record_is_miss(record))) {
        polls_add(loop, record, sink);
        return;
    }
    polls_flush(loop, sink);
    int64_t values[] = {1, lone_polls + 1};
    sink.put(&(struct trace_record){.op = TRACE_LOOP, .values = values, .count = 2}, sink.context);
    sink.put(record, sink.context);
}
