/* Findings about one-sided communication. */
#include "event/rma.h"
#include "summary/findings/finding.h"

#include <inttypes.h>

enum { MANY_OPERATIONS = 100, MANY_RANKS = 8 };

#define CAUSES_OF_RMA \
    (CAUSE_BIT(SOFTWARE) | CAUSE_BIT(LATENCY) | CAUSE_BIT(BANDWIDTH) | CAUSE_BIT(CONTENTION) | \
     CAUSE_BIT(LOCK_WAIT))

static struct {
    int64_t lone_flushes; /* that completed one operation */
    site_id site;
} seen;

static void on_flush(const struct rma_flush_event *event, void *context)
{
    (void)context;
    if (event->operations == 1 && !event->local) {
        seen.lone_flushes++;
        seen.site = event->site;
    }
}

void rma_findings_start(void)
{
    rma_flush_event_observe(on_flush, NULL);
}

static void find_hot_target(struct findings *findings, JsonObject *rma, int64_t operations)
{
    JsonArray *hottest = json_object_get_array_member(rma, "hottest_targets");
    if (findings->run->ranks < MANY_RANKS || operations < MANY_OPERATIONS ||
        json_array_get_length(hottest) == 0)
        return;
    JsonObject *target = json_array_get_object_element(hottest, 0);
    int64_t served = json_object_get_int_member(target, "operations");
    if (3 * served > operations)
        findings_add(
            findings,
            (struct finding){
                "hot_target", "One target serves most operations",
                CAUSE_BIT(LOCK_WAIT) | CAUSE_BIT(CONTENTION),
                "Spread the data over more ranks, or combine the updates of each node first.", NULL,
                SITE_UNKNOWN},
            "rank %" PRId64 " is the target of %" PRId64 " of %" PRId64 " RMA operations",
            json_object_get_int_member(target, "rank"), served, operations);
}

/* An operation that fetches is flushed because its result is wanted, so it is not held against it.
 */
static void find_eager_flushing(struct findings *findings, JsonObject *rma, int64_t operations)
{
    JsonObject *kinds = json_object_get_object_member(rma, "operations_by_kind");
    int64_t needless = seen.lone_flushes - json_object_get_int_member(kinds, "fetch_and_op") -
                       json_object_get_int_member(kinds, "compare_and_swap");
    if (needless >= MANY_OPERATIONS && 2 * needless > operations)
        findings_add(findings,
                     (struct finding){"flush_per_operation", "A flush after every operation",
                                      CAUSES_OF_RMA,
                                      "Start many operations and flush once, or use "
                                      "MPI_Win_flush_local to reuse a buffer.",
                                      NULL, seen.site},
                     "%" PRId64 " of %" PRId64 " RMA operations were flushed on their own",
                     seen.lone_flushes, operations);
}

static void find_progress_waits(struct findings *findings, JsonObject *rma)
{
    int64_t waits =
        json_object_get_int_member(json_object_get_object_member(rma, "progress_waits"), "count");
    if (waits > 0)
        findings_add(findings,
                     (struct finding){"progress_waits", "Operations wait for their target",
                                      CAUSE_BIT(TARGET_PROGRESS),
                                      "Turn on a progress thread (MPIR_CVAR_ASYNC_PROGRESS=1 in "
                                      "MPICH), or call MPI while computing.",
                                      "--set rma.progress=thread", SITE_UNKNOWN},
                     "RMA waited %" PRId64 " times for a target to call MPI", waits);
}

void rma_findings_find(struct findings *findings)
{
    JsonObject *rma = findings_section(findings, "rma");
    if (!rma)
        return;
    int64_t operations = json_object_get_int_member(rma, "operations");
    find_progress_waits(findings, rma);
    find_hot_target(findings, rma, operations);
    find_eager_flushing(findings, rma, operations);
}
