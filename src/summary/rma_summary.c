/* One-sided communication in the summary: operations, waits, hot targets, caches and memory. */
#include "base/units.h"
#include "event/rma.h"
#include "summary/observer.h"

#include <inttypes.h>

enum { HOTTEST = 5, HOT_FACTOR = 2 };

struct load {
    int64_t operations, bytes;
};

struct memory {
    int64_t now, peak;
};

static struct {
    int ranks;
    int64_t windows, flushes, software;
    int64_t kinds[RMA_LOCK];
    struct load all, *targets;
    struct {
        int64_t count;
        double seconds;
        sim_time longest;
    } waits[RMA_WAIT_COUNT];
    int64_t cache[RMA_CACHE_USE_COUNT];
    struct memory memory[RMA_MEMORY_COUNT];
    int64_t (*rank_memory)[RMA_MEMORY_COUNT], rank_peak[RMA_MEMORY_COUNT];
} seen;

static void on_window(G_GNUC_UNUSED const struct rma_window_event *event,
                      G_GNUC_UNUSED void *context)
{
    seen.windows++;
}

static void on_operation(const struct rma_operation_event *event, G_GNUC_UNUSED void *context)
{
    seen.kinds[event->kind]++;
    seen.software += event->software;
    seen.all.operations++;
    seen.all.bytes += event->bytes;
    seen.targets[event->target].operations++;
    seen.targets[event->target].bytes += event->bytes;
}

static void on_wait(const struct rma_wait_event *event, G_GNUC_UNUSED void *context)
{
    sim_time length = event->end - event->start;
    seen.waits[event->reason].count++;
    seen.waits[event->reason].seconds += time_to_seconds(length);
    seen.waits[event->reason].longest = MAX(seen.waits[event->reason].longest, length);
}

static void on_flush(G_GNUC_UNUSED const struct rma_flush_event *event, G_GNUC_UNUSED void *context)
{
    seen.flushes++;
}

static void on_cache(const struct rma_cache_event *event, G_GNUC_UNUSED void *context)
{
    seen.cache[event->use]++;
}

static void on_memory(const struct rma_memory_event *event, G_GNUC_UNUSED void *context)
{
    struct memory *all = &seen.memory[event->kind];
    all->now += event->change;
    all->peak = MAX(all->peak, all->now);
    int64_t own = seen.rank_memory[event->rank][event->kind] += event->change;
    seen.rank_peak[event->kind] = MAX(seen.rank_peak[event->kind], own);
}

static bool start(const struct run_description *run, G_GNUC_UNUSED GError **error)
{
    seen.ranks = run->ranks;
    seen.targets = g_new0(struct load, (size_t)run->ranks);
    seen.rank_memory = g_malloc0_n((size_t)run->ranks, sizeof *seen.rank_memory);
    rma_window_event_observe(on_window, NULL);
    rma_operation_event_observe(on_operation, NULL);
    rma_wait_event_observe(on_wait, NULL);
    rma_flush_event_observe(on_flush, NULL);
    rma_cache_event_observe(on_cache, NULL);
    rma_memory_event_observe(on_memory, NULL);
    return true;
}

/* Fills `ranks` with the targets of the most operations, and returns how many there are. */
static int find_hottest(int ranks[HOTTEST + 1])
{
    int count = 0;
    for (int rank = 0; rank < seen.ranks; rank++) {
        int64_t operations = seen.targets[rank].operations;
        if (operations == 0)
            continue;
        int place = count;
        for (; place > 0 && seen.targets[ranks[place - 1]].operations < operations; place--)
            ranks[place] = ranks[place - 1];
        ranks[place] = rank;
        count = MIN(count + 1, HOTTEST);
    }
    return count;
}

static JsonObject *add_object(JsonObject *parent, const char *key)
{
    JsonObject *object = json_object_new();
    json_object_set_object_member(parent, key, object);
    return object;
}

static void add_counts(JsonObject *object, const char *const *keys, const int64_t *counts)
{
    for (; *keys; keys++)
        json_object_set_int_member(object, *keys, *counts++);
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void add_figures(JsonObject *rma, const int *hottest, int hot_count)
{
    add_counts(rma, KEYS("windows", "operations", "software_operations", "bytes", "flushes"),
               (int64_t[]){seen.windows, seen.all.operations, seen.software, seen.all.bytes,
                           seen.flushes});
    add_counts(
        add_object(rma, "operations_by_kind"),
        KEYS("put", "get", "accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap"),
        seen.kinds);
    for (int reason = 0; reason < RMA_WAIT_COUNT; reason++) {
        JsonObject *waits =
            add_object(rma, KEYS("lock_waits", "progress_waits", "queue_waits")[reason]);
        json_object_set_int_member(waits, "count", seen.waits[reason].count);
        json_object_set_double_member(waits, "seconds", seen.waits[reason].seconds);
        json_object_set_double_member(waits, "longest_seconds",
                                      time_to_seconds(seen.waits[reason].longest));
    }
    JsonArray *targets = json_array_new();
    for (int i = 0; i < hot_count; i++) {
        struct load load = seen.targets[hottest[i]];
        JsonObject *target = json_object_new();
        add_counts(target, KEYS("rank", "operations", "bytes"),
                   (int64_t[]){hottest[i], load.operations, load.bytes});
        json_array_add_object_element(targets, target);
    }
    json_object_set_array_member(rma, "hottest_targets", targets);
    add_counts(add_object(rma, "cache"),
               KEYS("hits", "misses", "read_aheads", "puts", "write_backs"), seen.cache);
    add_counts(add_object(rma, "registration_cache"), KEYS("hits", "misses"),
               &seen.cache[RMA_REGISTRATION_HIT]);
    for (int kind = 0; kind < RMA_MEMORY_COUNT; kind++)
        add_counts(add_object(rma, KEYS("peak_window_bytes", "peak_registered_bytes")[kind]),
                   KEYS("total", "one_rank"),
                   (int64_t[]){seen.memory[kind].peak, seen.rank_peak[kind]});
}

#define SIZE_TEXT(bytes) units_format((double)(bytes), UNIT_SIZE).text

static void tell_trouble(GString *text, const int *hottest, int hot_count)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (int reason = RMA_WAIT_LOCK; reason <= RMA_WAIT_PROGRESS; reason++)
        if (seen.waits[reason].count)
            g_ptr_array_add(
                parts,
                g_strdup_printf(
                    "%" PRId64 " %s (longest %s)", seen.waits[reason].count,
                    KEYS("lock waits", "waits for progress")[reason],
                    units_format(time_to_seconds(seen.waits[reason].longest), UNIT_TIME).text));
    double share =
        hot_count ? (double)seen.targets[hottest[0]].operations / (double)seen.all.operations : 0;
    if (share * seen.ranks > HOT_FACTOR)
        g_ptr_array_add(parts, g_strdup_printf("hottest target rank %d (%.3g%% of operations)",
                                               hottest[0], 100 * share));
    int64_t hits = seen.cache[RMA_CACHE_HIT], gets = hits + seen.cache[RMA_CACHE_MISS];
    if (gets)
        g_ptr_array_add(parts, g_strdup_printf("cache hits %" PRId64 " of %" PRId64, hits, gets));
    for (unsigned i = 0; i < parts->len; i++)
        g_string_append_printf(text, "%s%s%s", i ? ", " : "       ", (char *)parts->pdata[i],
                               i + 1 == parts->len ? "\n" : "");
}

static bool finish(G_GNUC_UNUSED const struct run_description *run, struct run_result *result,
                   G_GNUC_UNUSED GError **error)
{
    if (seen.windows == 0)
        return true;
    int hottest[HOTTEST + 1], hot_count = find_hottest(hottest);
    add_figures(add_object(result->summary, "rma"), hottest, hot_count);
    g_string_append_printf(result->text,
                           "  RMA: %" PRId64
                           " operations, %s; peak memory %s in windows, %s registered\n",
                           seen.all.operations, SIZE_TEXT(seen.all.bytes),
                           SIZE_TEXT(seen.memory[RMA_MEMORY_WINDOW].peak),
                           SIZE_TEXT(seen.memory[RMA_MEMORY_REGISTERED].peak));
    tell_trouble(result->text, hottest, hot_count);
    return true;
}

OBSERVER(rma_summary, 20, start, finish);
