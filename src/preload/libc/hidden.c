/* libc's random numbers and strtok, whose state is hidden, by their reentrant forms. */
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"

#include <string.h>

struct additive {
    struct random_data data;
    int32_t first_table[32];
    char *table; /* the one in use */
};

static struct per_rank additives = PER_RANK(struct additive);
static struct per_rank congruentials = PER_RANK(struct drand48_data);
static struct per_rank tokenizers = PER_RANK(char *);
static PER_PROCESS GMutex additive_lock; /* random() is safe in threads, and random_r() is not */

#define ADDITIVE(own) \
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&additive_lock); \
    struct additive *own = own_additive()

static struct additive *own_additive(void)
{
    struct additive *own = per_rank_get(&additives);
    rank_of_thread()->hidden_changes++;
    if (!own->table) {
        own->table = (char *)own->first_table;
        initstate_r(1, own->table, sizeof own->first_table, &own->data);
    }
    return own;
}

INTERPOSE long random(void)
{
    if (!called_by_rank())
        return REAL(random)();
    ADDITIVE(own);
    int32_t number;
    random_r(&own->data, &number);
    return number;
}

INTERPOSE void srandom(unsigned seed)
{
    if (!called_by_rank()) {
        REAL(srandom)(seed);
        return;
    }
    ADDITIVE(own);
    srandom_r(seed, &own->data);
}

INTERPOSE int rand(void)
{
    return (int)random();
}

INTERPOSE void srand(unsigned seed)
{
    srandom(seed);
}

static char *change_table(struct additive *own, char *table)
{
    char *old = own->table;
    own->table = table;
    return old;
}

INTERPOSE char *initstate(unsigned seed, char *table, size_t size)
{
    if (!called_by_rank())
        return REAL(initstate)(seed, table, size);
    ADDITIVE(own);
    return initstate_r(seed, table, size, &own->data) == 0 ? change_table(own, table) : NULL;
}

INTERPOSE char *setstate(char *table)
{
    if (!called_by_rank())
        return REAL(setstate)(table);
    ADDITIVE(own);
    return setstate_r(table, &own->data) == 0 ? change_table(own, table) : NULL;
}

#define DRAW_48(type, name) \
    INTERPOSE type name(void) \
    { \
        if (!called_by_rank()) \
            return REAL(name)(); \
        type number; \
        rank_of_thread()->hidden_changes++; \
        name##_r(per_rank_get(&congruentials), &number); \
        return number; \
    }
DRAW_48(double, drand48)
DRAW_48(long, lrand48)
DRAW_48(long, mrand48)

/* These keep their number in the caller's array, but their multiplier with the rest. */
#define DRAW_48_FROM(type, name) \
    INTERPOSE type name(unsigned short state[3]) \
    { \
        if (!called_by_rank()) \
            return REAL(name)(state); \
        type number; \
        name##_r(state, per_rank_get(&congruentials), &number); \
        return number; \
    }
DRAW_48_FROM(double, erand48)
DRAW_48_FROM(long, nrand48)
DRAW_48_FROM(long, jrand48)

INTERPOSE void srand48(long seed)
{
    if (called_by_rank())
        srand48_r(seed, per_rank_get(&congruentials));
    else
        REAL(srand48)(seed);
}

INTERPOSE unsigned short *seed48(unsigned short seed[3])
{
    if (!called_by_rank())
        return REAL(seed48)(seed);
    struct drand48_data *own = per_rank_get(&congruentials);
    seed48_r(seed, own);
    return own->__old_x;
}

INTERPOSE void lcong48(unsigned short parameters[7])
{
    if (called_by_rank())
        lcong48_r(parameters, per_rank_get(&congruentials));
    else
        REAL(lcong48)(parameters);
}

INTERPOSE char *strtok(char *restrict text, const char *restrict separators)
{
    if (!called_by_rank())
        return REAL(strtok)(text, separators);
    return strtok_r(text, separators, per_rank_get(&tokenizers));
}
