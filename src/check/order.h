/* Happens-before, by vector clocks. */
#pragma once

#include "check/knowledge.h"

/* All that came before some point of a rank. */
struct moment {
    struct knowledge *known;
    struct tick tick;
};

/* What ranks pass their past through: a message, a barrier, a lock. Start from all zeros. */
struct token {
    struct knowledge *known;
};

void order_start(int ranks);

struct tick order_now(int rank);

/* Whether that tick happens before whatever the rank does next, or whatever any rank does. */
bool order_precedes(struct tick tick, int rank);
bool order_precedes_all(struct tick tick);

/* The same for all of a token's past. */
bool order_token_precedes(struct token *token, int rank);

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
