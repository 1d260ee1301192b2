/* Happens-before, by vector clocks. What all ranks know is kept once, and what a rank knows beyond
 * that is a sparse list, shared by all ranks that know the same. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A stretch of one rank's life, between two of its releases. They count from 1. */
struct tick {
    int rank;
    uint32_t count;
};

/* Immutable and counted. NULL is no knowledge. */
struct knowledge;

/* All that came before some point of a rank. */
struct moment {
    struct knowledge *known;
    struct tick tick;
};

/* What ranks pass their past through: a message, a barrier, a lock. Start from all zeros. */
struct token {
    struct knowledge *known;
    struct tick *ticks; /* not yet merged into it */
    int count, capacity;
};

void order_start(int ranks);

struct tick order_now(int rank);

/* Whether that tick happens before whatever the rank does next, or whatever any rank does. */
bool order_precedes(struct tick tick, int rank);
bool order_precedes_all(struct tick tick);

/* Ends the rank's tick. The caller drops the moment when it has added it to its tokens. */
struct moment order_capture(int rank);
void moment_drop(struct moment moment);

void token_add(struct token *token, struct moment moment);
void token_add_token(struct token *token, struct token *other);
void token_clear(struct token *token);

/* Whether it has nothing to tell any rank. */
bool token_is_spent(struct token *token);

void order_release(int rank, struct token *token);
void order_acquire(int rank, struct token *token);

/* The same for a message or a collective, whose token is kept here under any address. */
void exchange_release(int rank, const void *key);
void exchange_acquire(int rank, const void *key);
void exchange_forget(const void *key);
