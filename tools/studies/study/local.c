/* Runs points on this machine, as many at once as its cores and memory allow. */
#include "base/child.h"
#include "studies/study/point.h"
#include "studies/study/runner.h"

#include <string.h>
#include <sys/wait.h>

struct pool_of_runs {
    GHashTable *running; /* process id to point */
    GQueue waiting;
    unsigned most;
    int64_t memory, largest; /* what the machine has free, and the most that a point has used */
};

static int64_t available_memory(void)
{
    static const char label[] = "MemAvailable:";
    g_autofree char *text = NULL;
    const char *line =
        g_file_get_contents("/proc/meminfo", &text, NULL, NULL) ? strstr(text, label) : NULL;
    return line ? g_ascii_strtoll(line + strlen(label), NULL, 10) * 1024 : INT64_MAX;
}

static bool has_room(const struct pool_of_runs *pool)
{
    unsigned running = g_hash_table_size(pool->running);
    return running == 0 || (running < pool->most && (running + 1) * pool->largest <= pool->memory);
}

static bool start_point(struct pool_of_runs *pool, struct point *point, GError **error)
{
    char *words[] = {child_farside(), "sweep", "--run-point", point->folder, NULL};
    GPid child;
    if (!child_start(&(struct child){.words = words}, &child, error))
        return false;
    g_hash_table_insert(pool->running, GINT_TO_POINTER(child), point);
    return true;
}

/* Returns whether a point has finished. One that was killed beside others gets a turn alone. */
static bool reap_point(struct pool_of_runs *pool)
{
    void *child = GINT_TO_POINTER(wait(NULL));
    struct point *point = g_hash_table_lookup(pool->running, child);
    if (!point)
        return false;
    g_hash_table_remove(pool->running, child);
    point_read_result(point);
    pool->largest = MAX(pool->largest, point->peak_memory);
    if (point->killed && pool->most > 1) {
        pool->most = 1;
        point_forget_result(point);
        g_queue_push_tail(&pool->waiting, point);
        return false;
    }
    if (!point->finished && !study_is_interrupted())
        runner_give_up(point, "its process was ended before it left a result");
    return point->finished;
}

bool runner_local(const struct study *study, GPtrArray *waiting, GError **error)
{
    g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
    struct pool_of_runs pool = {running, G_QUEUE_INIT,
                                study->jobs > 0 ? (unsigned)study->jobs : g_get_num_processors(),
                                available_memory(), 0};
    for (unsigned i = 0; i < waiting->len; i++)
        g_queue_push_tail(&pool.waiting, waiting->pdata[i]);
    bool well = true;
    for (unsigned finished = 0; well && finished < waiting->len && !study_is_interrupted();) {
        runner_show_progress(finished, waiting->len);
        if (pool.waiting.length > 0 && has_room(&pool))
            well = start_point(&pool, g_queue_pop_head(&pool.waiting), error);
        else
            finished += reap_point(&pool);
    }
    g_queue_clear(&pool.waiting);
    return well;
}
