/* Measurements, and the simulated runs that predict them. */
#pragma once

#include "base/error.h"

enum { ROWS_MOST = 10000 };

/* What a row of the probe exercises, which decides the settings that are fitted by default. */
enum trait {
    TRAIT_WITHIN_NODE = 1 << 0,
    TRAIT_BETWEEN_NODES = 1 << 1,
    TRAIT_MESSAGE = 1 << 2,
    TRAIT_RMA = 1 << 3,
    TRAIT_ATOMIC = 1 << 4,
    TRAIT_ACCUMULATE = 1 << 5,
    TRAIT_BUSY = 1 << 6,
    TRAIT_WINDOW = 1 << 7,
    TRAIT_WRITE = 1 << 8,
    TRAIT_READ = 1 << 9,
    TRAIT_TEAM = 1 << 10, /* all its ranks send at once */
    TRAIT_COLLECTIVE = 1 << 11,
    TRAIT_REDUCTION = 1 << 12,
    TRAIT_CONTENDED = 1 << 13, /* for one word, one file, or the memory and caches of a node */
    TRAIT_FAR_CORE = 1 << 14,  /* a pair in one node whose cores are not neighbours */
    TRAIT_MEDIUM = 1 << 15,    /* too large for a header, and eager in most libraries */
    TRAIT_LARGE = 1 << 16,
    TRAIT_CREATE = 1 << 17,
    TRAIT_STAT = 1 << 18,
    TRAIT_REOPEN = 1 << 19,
    TRAIT_REMOVE = 1 << 20,
    TRAITS_METADATA = TRAIT_CREATE | TRAIT_STAT | TRAIT_REOPEN | TRAIT_REMOVE,
    TRAITS_FILES = TRAIT_WRITE | TRAIT_READ | TRAITS_METADATA,
    TRAIT_SHARED = 1 << 21,      /* several nodes use one file or one folder */
    TRAIT_INTERLEAVED = 1 << 22, /* their blocks alternate in the file */
    TRAIT_SYNC_EACH = 1 << 23,
    TRAIT_DIRECT = 1 << 24,
    TRAIT_SMALL_CALLS = 1 << 25,
    TRAIT_SMALL_FILES = 1 << 26, /* opening them takes most of the time */
    TRAIT_BULK = 1 << 27,
    TRAIT_HANDED_OVER = 1 << 28, /* the data of small files is read on another node */
    TRAIT_CORE = 1 << 29,        /* it computes */
    TRAIT_MEMORY = 1 << 30, /* with TRAIT_BULK it sweeps; with TRAIT_SMALL_CALLS it touches pages */
};

struct run {
    GPtrArray *words; /* what follows "farside": the verb, options, program and arguments */
    char *where;      /* the file and line of its first row */
    unsigned traits;  /* of all its rows; 0 if it is a command of the user's */
};

struct row {
    char *name;
    unsigned run;
    char *marker; /* what the run prints just before the row's time; NULL for the whole run's */
    double seconds;
    double scale; /* the measured work over that of the run; 0 stands for 1 */
    bool fitted;  /* false if it is only compared */
    unsigned traits;
    int writers;
};

struct rows {
    GArray *rows, *runs;
    GHashTable *run_numbers; /* of each command, plus 1 */
    GPtrArray *files_read;
    GHashTable *phases_read; /* of IO500, by the path of each one's file */
    bool has_commands;       /* not only cases of the probe */
};

/* The columns of the probe's output. */
struct probe_case {
    const char *test, *variant;
    int ranks, ranks_per_node, peer, writers, stripes, bytes, count, segments;
};

struct rows rows_new(void);

/* Each takes the row's `seconds`, `scale` and `fitted`, and copies its texts. `options` are for its
 * run. */
bool rows_add_command(struct rows *rows, const struct row *row, char **options, const char *command,
                      const char *where, GError **error);
bool rows_add_probe(struct rows *rows, const struct row *row, char **options,
                    const struct probe_case *probe, const char *where, GError **error);

/* Adds "+WORD" to a variant unless `amount` is 0. An amount above 1 follows the word. */
void rows_add_word(GString *variant, const char *word, int64_t amount);

/* Warns that a measurement gives no row. */
void rows_leave_out(const char *where, const char *what, const char *reason);

/* Whether it is a collective of no elements. Some libraries return at once, so it shows nothing. */
bool rows_moves_nothing(const struct probe_case *probe);

static inline const struct row *rows_at(const struct rows *rows, size_t index)
{
    return &g_array_index(rows->rows, struct row, index);
}
