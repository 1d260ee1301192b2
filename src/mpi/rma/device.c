#include "mpi/rma/device.h"

enum lane { FROM_DEVICE, TO_DEVICE, LANE_COUNT };

static sim_time (*free_at)[LANE_COUNT]; /* for each host */

static bool is_staged(void)
{
    return mpi.settings->rma_device_path == RMA_DEVICE_PATH_STAGED;
}

/* Books the lane for a transfer that could start at `ready`, and returns its end. */
static sim_time book(struct place place, enum lane lane, sim_time ready, int64_t bytes)
{
    if (!free_at)
        free_at = g_malloc0_n((size_t)platform_host_count(mpi.platform), sizeof *free_at);
    sim_time *end = &free_at[place.host][lane];
    *end = MAX(*end, ready) + time_for_bytes(bytes, mpi.settings->rma_device_bandwidth);
    return *end;
}

static void cross(sim_time setup, sim_time end, struct callback next)
{
    const struct delay parts[] = {{setup, CAUSE_SOFTWARE},
                                  {MAX(end - engine_now() - setup, 0), CAUSE_BANDWIDTH},
                                  {mpi.settings->rma_device_latency, CAUSE_LATENCY}};
    engine_after_parts(parts, G_N_ELEMENTS(parts), next);
}

static void stage(struct place place, enum lane lane, int64_t bytes, struct callback next)
{
    sim_time setup = mpi.settings->rma_device_stage_overhead;
    cross(setup, book(place, lane, engine_now() + setup, bytes), next);
}

void device_read(struct rma_operation *operation, struct place place, int64_t bytes,
                 operation_step *next)
{
    if (is_staged()) {
        stage(place, FROM_DEVICE, bytes, CALLBACK(next, operation));
        return;
    }
    operation->read_ends =
        book(place, FROM_DEVICE, engine_now(), bytes) + mpi.settings->rma_device_latency;
    cross(0, engine_now(), CALLBACK(next, operation));
}

void device_write(struct rma_operation *operation, struct place place, int64_t bytes,
                  operation_step *next)
{
    if (is_staged())
        stage(place, TO_DEVICE, bytes, CALLBACK(next, operation));
    else
        cross(0, book(place, TO_DEVICE, MAX(operation->started, operation->served), bytes),
              CALLBACK(next, operation));
}
