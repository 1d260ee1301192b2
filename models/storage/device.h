/* A storage target, which serves requests one at a time in order of arrival. */
#pragma once

#include "engine/wait_list.h"
#include "models/storage/page_cache.h"
#include "models/storage/storage.h"

struct volume;

/* A write that a target may not have finished. */
struct booked_write {
    int64_t bytes;
    sim_time start, end;
    int seeks;
};

struct device {
    struct storage_device facts;
    int id;
    struct volume *volume;
    const struct settings *settings; /* the volume's, unless it is a metadata server's */
    struct place place;              /* of its server */
    double speed;
    sim_time free_at;
    sim_time locks_free_at;
    sim_time commit_start, commit_end; /* of the last commit of its journal that was booked */
    struct page_cache cache;           /* at its server */
    int64_t used;                      /* of its capacity */
    int64_t cached;                    /* unwritten, by the nodes or its server */
    const void *last_object;
    int64_t last_end;
    struct recent_clients *recent;
    GRand *stalls; /* its own, so that they do not depend on other targets' requests */
    sim_time next_stall;
    struct drain *drain;       /* made when a burst buffer's target is first written, or fetches */
    struct holdings *holdings; /* of a burst buffer's target: see residence.c */
    /* See sharing.h: */
    void *shared;
    GQueue booked; /* of struct booked_write */
};

struct device_request {
    enum storage_op op;
    const void *object; /* a file's part on this device */
    int64_t begin, end; /* in the object, of its first run and of its last, which ascend */
    int64_t bytes;
    int runs;
    int client; /* host */
};

void device_init(struct device *device, struct volume *volume, const struct settings *settings,
                 struct place server);

/* By its number in the events. */
const struct device *device_at(int id);

/* Books the request, and returns when the medium has done it. */
sim_time device_book(struct device *device, const struct device_request *request);

/* The same, but runs `done` fs.target_latency after that. */
void device_serve(struct device *device, const struct device_request *request,
                  struct callback done);

/* When the journal is committed, if that is asked for now, for a write that ends at `written`. */
sim_time device_commit_end(struct device *device, sim_time written);

/* Books a resource that serves in order of arrival, and returns when the service starts. */
static inline sim_time book_turn(sim_time *free_at, sim_time duration)
{
    sim_time start = MAX(*free_at, engine_now());
    *free_at = start + MIN(duration, TIME_LIMIT);
    return start;
}
