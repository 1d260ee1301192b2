/* Turns an archive's events into records. The ranks are read twice: the survey gathers what one
 * rank's events do not say, such as the size of a window. */
#pragma once

#include "replay/import/import.h"
#include "replay/import/otf2/archive.h"
#include "trace/codec/map.h"

#define OTF2_LARGEST_SIZE (UINT64_C(1) << 50)

struct translation {
    struct import *import;
    struct otf2_archive archive;
    GError **error;
    bool surveying;
    struct map facts;       /* what the survey found */
    int64_t world;          /* the communicator that stands for MPI_COMM_WORLD, or -1 */
    GPtrArray *totals;      /* of the collectives whose blocks have several sizes */
    GArray *lost_calls;     /* those that have regions and no records */
    bool syncs_are_unclear; /* some MPI_File_sync could be of any of several files */

    /* Of the rank being read. */
    int rank;
    struct map state;
    GArray *used_comms, *free_requests;
    int64_t last_request;
    const char *region;      /* the call of MPI or I/O that it is in, or "" */
    int depth, region_depth; /* of such regions, and of that one; or 0 */
    uint64_t region_start;
    bool recorded;             /* that region holds a record */
    bool lost_requests;        /* a call without records has made a request */
    int open_files;            /* of MPI-IO */
    int64_t open_numbers;      /* their numbers added up */
    uint64_t clock, computing; /* ticks */
    bool exchange;             /* it is in an MPI_Sendrecv, whose send is waited for at its end */
    int64_t flushed;           /* the window that this region has flushed, plus 1 */
    bool in_collective;
    uint64_t open_access; /* the blocking I/O operation that it is in, plus 1 */
};

/* The kinds of entry in `facts` and `state`. */
enum translation_key {
    KEY_COMM_USED = 1,
    KEY_COLLECTIVES,
    KEY_COMM_RANK,
    KEY_TOTALS,
    KEY_REGION_SILENCE,
    KEY_REGION_RECORDED,
    KEY_REGION_LOST,
    KEY_REQUEST,
    KEY_WINDOW_SIZE,
    KEY_WINDOW_OPEN,
    KEY_EPOCHS,
    KEY_LOCK,
    KEY_ONE_SIDED,
    KEY_FILE_OPEN,
    KEY_FILE_POSITION,
    KEY_FILE_SHARE,
    KEY_FILE_SIZE,
    KEY_FILE_REQUEST,
    KEY_FILE_READ_POSITION,
    KEY_FILE_END,
};

/* An entry for an object, or for a pair of numbers. The pointer is good until the next call. */
int64_t *translation_entry(struct map *map, enum translation_key key, uint64_t a, uint64_t b);

/* Fails, naming the kind, if the archive does not define it. */
const struct otf2_definition *translation_find(struct translation *t, enum otf2_table table,
                                               uint32_t id);

/* A communicator's number in records, and its size. */
int64_t translation_comm(struct translation *t, uint32_t comm, int64_t *size);

/* The rank's place in a communicator that translation_comm has accepted. Fails if it has none. */
int64_t translation_rank_in(struct translation *t, uint32_t comm);

/* Writes the computing since the last record. Each translator calls it before adding one. */
void translation_settle(struct translation *t);

/* A request's number for an id of the archive, and the wait that ends it, if there is one. */
int64_t translation_request(struct translation *t, enum translation_key key, uint64_t id);
void translation_wait(struct translation *t, enum translation_key key, uint64_t id);

/* A list for `lost_calls`, and the warning that names what it holds in the end. */
GArray *translation_new_lost_calls(void);
void translation_report_regions(struct translation *t);

/* `id` is that of its request, if the event is a nonblocking collective's end. */
void translate_collective(struct translation *t, const struct otf2_event *event, uint64_t id);

/* For an MPI_File_sync that has no record. False if its file is not known. */
bool translate_file_sync(struct translation *t);

void translate_region(struct translation *t, const struct otf2_event *event);
void translate_message(struct translation *t, const struct otf2_event *event);
void translate_rma(struct translation *t, const struct otf2_event *event);
void translate_io(struct translation *t, const struct otf2_event *event);
