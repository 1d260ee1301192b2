#include "replay/export/timeline.h"

#include "engine/engine.h"
#include "event/rank.h"
#include "event/storage.h"
#include "trace/codec/schema.h"

static const struct platform *platform;
static struct timeline timeline;
static GArray *open_spans[TRACK_COUNT]; /* by index; one with no name is not open */
static sim_time last_end;

static struct span *open_span(enum track track, int index)
{
    if ((unsigned)index >= open_spans[track]->len)
        g_array_set_size(open_spans[track], (unsigned)index + 1);
    return &g_array_index(open_spans[track], struct span, index);
}

static void put(const struct span *span)
{
    last_end = MAX(last_end, span->end);
    timeline.span(span);
}

static void on_call_begin(const struct call_begin_event *event, void *context)
{
    (void)context;
    const struct call *call = event->call;
    if (!call_is_local(call->id))
        *open_span(TRACK_RANK, event->rank) = (struct span){
            TRACK_RANK, event->rank, call_rows[call->id].name, call->site, .start = event->time};
}

static void on_call_end(const struct call_end_event *event, void *context)
{
    (void)context;
    struct span *span = open_span(TRACK_RANK, event->rank);
    span->end = event->end;
    if (span->name)
        put(span);
    span->name = NULL;
}

static void on_burst(const struct burst_event *event, void *context)
{
    (void)context;
    put(&(struct span){TRACK_RANK, event->rank,
                       event->kind == BURST_SLEEP ? "sleeping" : "computing", .start = event->start,
                       .end = event->start + event->duration});
}

static void on_posix(const struct posix_event *event, void *context)
{
    (void)context;
    put(&(struct span){TRACK_RANK, event->rank, trace_ops()[TRACE_POSIX + event->call->op].name,
                       event->site, event->call->bytes, event->start, event->end, false});
}

/* Uses that touch or overlap are one span. */
static void add_use(struct span use)
{
    struct span *open = open_span(use.track, use.index);
    if (open->name && use.start <= open->end) {
        open->end = MAX(open->end, use.end);
        open->bytes += use.bytes;
        return;
    }
    use.first = !open->name;
    if (open->name)
        put(open);
    *open = use;
}

static void on_link_use(const struct link_use_event *event, void *context)
{
    (void)context;
    add_use((struct span){TRACK_LINK, event->link, platform_link(platform, event->link)->name,
                          .bytes = event->bytes, .start = event->start, .end = event->end});
}

static void on_device_use(const struct device_use_event *event, void *context)
{
    (void)context;
    add_use((struct span){TRACK_DEVICE, event->device, event->name, .bytes = event->bytes,
                          .start = event->start, .end = event->end});
}

void timeline_start(const struct run_description *run, struct timeline receiver)
{
    platform = run->platform;
    timeline = receiver;
    for (int track = 0; track < TRACK_COUNT; track++)
        open_spans[track] = g_array_new(FALSE, TRUE, sizeof(struct span));
    call_begin_event_observe(on_call_begin, NULL);
    call_end_event_observe(on_call_end, NULL);
    burst_event_observe(on_burst, NULL);
    posix_event_observe(on_posix, NULL);
    link_use_event_observe(on_link_use, NULL);
    device_use_event_observe(on_device_use, NULL);
    transfer_event_observe(receiver.transfer, NULL);
}

sim_time timeline_finish(void)
{
    for (enum track track = 0; track < TRACK_COUNT; track++) {
        for (unsigned i = 0; i < open_spans[track]->len; i++) {
            struct span *span = open_span(track, (int)i);
            if (track == TRACK_RANK)
                span->end = engine_now();
            if (span->name)
                put(span);
        }
    }
    return MAX(last_end, engine_now());
}

const char *timeline_traffic_name(enum traffic traffic)
{
    static const char *const names[TRAFFIC_COUNT] = {
        [TRAFFIC_P2P] = "PTP",           [TRAFFIC_COLLECTIVE] = "collective",
        [TRAFFIC_RMA] = "RMA",           [TRAFFIC_EXCHANGE] = "exchange",
        [TRAFFIC_STORAGE] = "storage",   [TRAFFIC_FILE_LOCK] = "file_lock",
        [TRAFFIC_METADATA] = "metadata",
    };
    return names[traffic];
}
