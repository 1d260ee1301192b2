/* Folds a rank's polling loops, so that a trace holds what was waited for and not how often the
 * rank asked. A loop is a cycle of polls that find nothing, with sleeps or short pauses between. */
#pragma once

#include "trace/codec/record.h"

struct record_sink {
    void (*put)(const struct trace_record *record, void *context);
    void *context;
};

/* A measured pause shorter than this, inside a loop, is part of the polling. */
#define POLL_PAUSE TIME_MICROSECOND

/* What is held back. NULL while the rank is not polling. */
struct poll_loop;

/* Passes a record on, or holds it back. */
void polls_add(struct poll_loop **loop, const struct trace_record *record, struct record_sink sink);

/* The same for a poll that also stood for earlier turns of its loop. Those had `polls` polls, and
 * took as long as `lone_polls` with nothing between them. */
void polls_add_repeated(struct poll_loop **loop, const struct trace_record *record, int64_t polls,
                        int64_t lone_polls, struct record_sink sink);

/* Passes on what is held. */
void polls_flush(struct poll_loop **loop, struct record_sink sink);
