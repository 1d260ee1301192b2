#include "check/order.h"

#include <glib.h>

/* The token of a message or a collective. */
struct exchange {
    struct token token;
    struct knowledge *first_given;
    int takers, last_taker;
};

static struct moment *clocks;    /* of each rank */
static struct knowledge *common; /* what all ranks know */
static int rank_count;
static GHashTable *exchanges;

struct tick order_now(int rank)
{
    return clocks[rank].tick;
}

bool order_precedes_all(struct tick tick)
{
    return tick.count > 0 && knowledge_has(common, tick);
}

bool order_precedes(struct tick tick, int rank)
{
    return tick.count > 0 && (tick.rank == rank || knowledge_has(clocks[rank].known, tick));
}

bool order_token_precedes(struct token *token, int rank)
{
    struct token past = {0};
    token_add(&past, clocks[rank]);
    bool precedes = knowledge_covers(past.known, token->known);
    token_clear(&past);
    return precedes;
}

struct moment order_capture(int rank)
{
    struct moment moment = {knowledge_hold(clocks[rank].known), clocks[rank].tick};
    clocks[rank].tick.count++;
    return moment;
}

void moment_drop(struct moment moment)
{
    knowledge_release(moment.known);
}

void token_add(struct token *token, struct moment moment)
{
    knowledge_learn(&token->known, moment.known);
    knowledge_learn_tick(&token->known, moment.tick);
}

void token_add_token(struct token *token, struct token *other)
{
    knowledge_learn(&token->known, other->known);
}

void token_clear(struct token *token)
{
    knowledge_release(g_steal_pointer(&token->known));
}

bool token_is_spent(struct token *token)
{
    return knowledge_covers(common, token->known);
}

void order_release(int rank, struct token *token)
{
    token_add(token, clocks[rank]);
    clocks[rank].tick.count++;
}

void order_acquire(int rank, struct token *token)
{
    knowledge_learn(&clocks[rank].known, token->known);
}

static void end_exchange(void *pointer)
{
    struct exchange *exchange = pointer;
    if (exchange->takers == rank_count)
        knowledge_learn(&common, exchange->first_given);
    knowledge_release(exchange->first_given);
    token_clear(&exchange->token);
    g_free(exchange);
}

void exchange_release(int rank, const void *key)
{
    struct exchange *exchange = g_hash_table_lookup(exchanges, key);
    if (!exchange) {
        exchange = g_new0(struct exchange, 1);
        g_hash_table_insert(exchanges, (void *)key, exchange);
    }
    order_release(rank, &exchange->token);
}

void exchange_acquire(int rank, const void *key)
{
    struct exchange *exchange = g_hash_table_lookup(exchanges, key);
    if (!exchange)
        return;
    order_acquire(rank, &exchange->token);
    if (exchange->takers == 0)
        exchange->first_given = knowledge_hold(exchange->token.known);
    /* A message that is probed and then received is taken twice by one rank. */
    exchange->takers += exchange->takers == 0 || exchange->last_taker != rank;
    exchange->last_taker = rank;
}

void exchange_forget(const void *key)
{
    g_hash_table_remove(exchanges, key);
}

void order_start(int ranks)
{
    rank_count = ranks;
    clocks = g_new0(struct moment, (size_t)ranks);
    knowledge_start(ranks);
    for (int rank = 0; rank < ranks; rank++)
        clocks[rank].tick = (struct tick){rank, 1};
    exchanges = g_hash_table_new_full(NULL, NULL, NULL, end_exchange);
}
