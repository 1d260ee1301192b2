#include "check/order.h"

#include <glib.h>
#include <string.h>

enum { LEAST_UNMERGED = 512 };

struct knowledge {
    int references, count;
    struct tick ticks[]; /* by ascending rank */
};

/* The token of a message or a collective. */
struct exchange {
    struct token token;
    struct knowledge *first_given;
    int takers, last_taker;
};

static struct moment *clocks; /* of each rank */
static uint32_t *common;      /* the latest tick of each rank that all ranks know of */
static int rank_count;
static GHashTable *exchanges;

static struct knowledge *hold(struct knowledge *known)
{
    if (known)
        known->references++;
    return known;
}

static void let_go(struct knowledge *known)
{
    if (known && --known->references == 0)
        g_free(known);
}

/* Merges two lists that ascend by rank, and says which of them added something to the other. */
struct merger {
    struct tick *out;
    int count;
    bool first_adds, second_adds;
};

static void merge(struct merger *merger, const struct tick *a, int a_count, const struct tick *b,
                  int b_count)
{
    const struct tick *a_end = a + a_count, *b_end = b + b_count;
    while (a < a_end || b < b_end) {
        int rank = a == a_end ? b->rank : b == b_end ? a->rank : MIN(a->rank, b->rank);
        uint32_t first = a < a_end && a->rank == rank ? a++->count : 0, second = 0;
        for (; b < b_end && b->rank == rank; b++)
            second = MAX(second, b->count);
        if (MAX(first, second) <= common[rank])
            continue;
        merger->first_adds |= first > second;
        merger->second_adds |= second > first;
        merger->out[merger->count++] = (struct tick){rank, MAX(first, second)};
    }
}

/* Adds ticks to `*known`. If they are all of `whole`, the result may be that very list. */
static void learn_ticks(struct knowledge **known, const struct tick *ticks, int count,
                        struct knowledge *whole)
{
    static struct tick *scratch;
    if (!scratch)
        scratch = g_new(struct tick, (size_t)rank_count);
    struct merger merger = {.out = scratch};
    merge(&merger, *known ? (*known)->ticks : ticks, *known ? (*known)->count : 0, ticks, count);
    if (!merger.second_adds)
        return;
    let_go(*known);
    if (whole && !merger.first_adds) {
        *known = hold(whole);
        return;
    }
    size_t bytes = (size_t)merger.count * sizeof *scratch;
    *known = g_malloc(sizeof **known + bytes);
    **known = (struct knowledge){1, merger.count};
    memcpy((*known)->ticks, scratch, bytes);
}

static void learn(struct knowledge **known, struct knowledge *news)
{
    if (!news || news->count == 0 || news == *known)
        return;
    if (*known && (*known)->count > 0) {
        learn_ticks(known, news->ticks, news->count, news);
        return;
    }
    let_go(*known);
    *known = hold(news);
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct tick *)a)->rank - ((const struct tick *)b)->rank;
}

static struct knowledge *settle(struct token *token)
{
    if (token->count > 0) {
        qsort(token->ticks, (size_t)token->count, sizeof *token->ticks, by_rank);
        learn_ticks(&token->known, token->ticks, token->count, NULL);
        token->count = 0;
    }
    return token->known;
}

struct tick order_now(int rank)
{
    return clocks[rank].tick;
}

bool order_precedes_all(struct tick tick)
{
    return tick.count > 0 && tick.count <= common[tick.rank];
}

bool order_precedes(struct tick tick, int rank)
{
    if (tick.count == 0)
        return false;
    if (tick.rank == rank || order_precedes_all(tick))
        return true;
    const struct knowledge *known = clocks[rank].known;
    const struct tick *latest =
        known ? bsearch(&tick, known->ticks, (size_t)known->count, sizeof tick, by_rank) : NULL;
    return latest && latest->count >= tick.count;
}

struct moment order_capture(int rank)
{
    struct moment moment = {hold(clocks[rank].known), clocks[rank].tick};
    clocks[rank].tick.count++;
    return moment;
}

void moment_drop(struct moment moment)
{
    let_go(moment.known);
}

void token_add(struct token *token, struct moment moment)
{
    learn(&token->known, moment.known);
    if (token->count >= LEAST_UNMERGED && token->count >= (token->known ? token->known->count : 0))
        settle(token);
    if (token->count == token->capacity) {
        token->capacity = MAX(2 * token->capacity, 3);
        token->ticks = g_renew(struct tick, token->ticks, (size_t)token->capacity);
    }
    token->ticks[token->count++] = moment.tick;
}

void token_add_token(struct token *token, struct token *other)
{
    learn(&token->known, settle(other));
}

void token_clear(struct token *token)
{
    let_go(token->known);
    g_free(token->ticks);
    *token = (struct token){0};
}

bool token_is_spent(struct token *token)
{
    for (int i = token->count - 1; i >= 0; i--)
        if (!order_precedes_all(token->ticks[i]))
            return false;
    for (int i = 0; token->known && i < token->known->count; i++)
        if (!order_precedes_all(token->known->ticks[i]))
            return false;
    return true;
}

void order_release(int rank, struct token *token)
{
    token_add(token, clocks[rank]);
    clocks[rank].tick.count++;
}

void order_acquire(int rank, struct token *token)
{
    learn(&clocks[rank].known, settle(token));
}

/* Every rank has it, so the list need no longer say anything. */
static void make_common(struct knowledge *known)
{
    for (int i = 0; known && i < known->count; i++)
        common[known->ticks[i].rank] = MAX(common[known->ticks[i].rank], known->ticks[i].count);
    if (known)
        known->count = 0;
}

static void end_exchange(void *pointer)
{
    struct exchange *exchange = pointer;
    if (exchange->takers == rank_count)
        make_common(exchange->first_given);
    let_go(exchange->first_given);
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
        exchange->first_given = hold(exchange->token.known);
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
    common = g_new0(uint32_t, (size_t)ranks);
    for (int rank = 0; rank < ranks; rank++)
        clocks[rank].tick = (struct tick){rank, 1};
    exchanges = g_hash_table_new_full(NULL, NULL, NULL, end_exchange);
}
