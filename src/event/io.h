/* Events of MPI-IO. The calls that reach the file system are in event/storage.h. */
#pragma once

#include "base/range.h"
#include "base/simtime.h"
#include "event/channel.h"
#include "event/layout.h"
#include "event/site.h"

/* A group of ranks has opened a file. Paths and names in these events live for ever. */
struct io_open_event {
    const char *path;
    int ranks, nodes;
    int aggregators;         /* that the hints allow; a plan may use fewer */
    const char *strategy;    /* a value of io.strategy other than "auto" */
    const char *file_system; /* its type */
    int64_t stripe_size;     /* 0 if the file is not striped */
    int stripe_count;
    const struct layout_component *components; /* NULL unless its layout is progressive */
    site_id site;
    /* The keys that the strategy obeys, and those of them that only reads use, or NULL. */
    const char *const *hints, *const *hints_for_reads;
};
EVENT_CHANNEL(io_open);

/* Where one rank's time in one call went. */
struct io_times {
    sim_time waiting;  /* for other ranks to make the call */
    sim_time planning; /* listing pieces, and sharing ranges and lists */
    sim_time exchange; /* packing, sorting, messages and the steps between rounds */
    sim_time storage;  /* in file system calls and their locks; see docs/io.md for collectives */
};

/* One rank's read or write is complete. */
struct io_request_event {
    int rank;
    const char *path;
    bool write;
    bool collective;   /* as the program called it */
    int64_t plan;      /* the id of its io_plan_event, or 0 if it was carried out independently */
    struct range span; /* from its first byte in the file to its last */
    int64_t bytes, pieces;
    site_id site;
    sim_time start, end;
    struct io_times times;
};
EVENT_CHANNEL(io_request);

/* A rank has spent time on a file outside reads and writes, as to open, resize, sync or close. */
struct io_control_event {
    int rank;
    const char *path;
    sim_time start, end;
    struct io_times times;
};
EVENT_CHANNEL(io_control);

/* What one aggregator has to do in a collective call. */
struct io_aggregator_load {
    int rank;
    struct range span; /* from the first byte requested of it to the last */
    int64_t bytes, pieces;
};

/* A part of the file, and which of the plan's aggregators has it. */
struct io_domain {
    struct range range;
    int aggregator;
};

/* A collective call has been planned. Its arrays last only for the event. */
struct io_plan_event {
    int64_t id; /* from 1 */
    const char *path;
    const char *strategy;
    bool write;
    int ranks;
    const struct io_aggregator_load *aggregators;
    int aggregator_count;
    const struct io_domain *domains; /* ascending and disjoint */
    int domain_count;
    /* If not 0 there are no domains, and byte x belongs to aggregator x / cycle % the count. With
     * neither, each aggregator serves a group of ranks. */
    int64_t cycle;
    int64_t stripe_size; /* of the file; 0 if it is not striped */
    int stripe_count;
    const struct layout_component *components; /* NULL unless its layout is progressive */
    site_id site;
    sim_time time;
};
EVENT_CHANNEL(io_plan);

/* A rank moves one buffer's worth: an aggregator in a round, or a rank on its own. */
struct io_window_event {
    int rank;
    const char *path;
    bool write;
    int64_t plan, round; /* both 0 for an independent access */
    struct range range;
    int64_t bytes;   /* that the program asked for inside it */
    int senders;     /* ranks whose data it holds */
    bool read_first; /* a write that is a read-modify-write */
    site_id site;
    sim_time time;
};
EVENT_CHANNEL(io_window);

/* A hint has had no effect. The texts last only for the event. */
struct io_ignored_hint_event {
    const char *key, *value;
    const char *reason;
};
EVENT_CHANNEL(io_ignored_hint);

/* What the host told this rank's running MPI_File_open or MPI_File_delete, for a replay to give
 * back. The lines are "size N", "absent" or "errno N", then "hint KEY VALUE" for ROMIO_HINTS. */
struct io_note_event {
    int rank;
    const char *text;
};
EVENT_CHANNEL(io_note);
