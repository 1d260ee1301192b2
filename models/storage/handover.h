/* What storage_lend and storage_give_back write, and storage_take_over reads: a series of notes.
 * Both ends are the same build, with the same platform. Times are on the clock of them all. */
#pragma once

#include "base/range.h"
#include "base/simtime.h"
#include "models/storage/residence.h"
#include "models/storage/rpc.h"

#include <stdint.h>

struct volume_id {
    int filesystem, host;
};

/* Plans and files are numbered from 0, in the order of their notes. */
struct note {
    enum note_kind {
        NOTE_VOLUME, /* what follows is on that one */
        NOTE_PLAN,   /* layout_plan_save's bytes follow */
        /* A path follows these two. */
        NOTE_GONE,
        NOTE_FILE,
        NOTE_PART, /* `file` is a part of the one of its name on `volume` */
        /* Of an object of a file: */
        NOTE_OBJECT,
        NOTE_KEPT, /* by its server */
        NOTE_RESIDENT,
        NOTE_UNDRAINED, /* by `target` of `volume`; `file` is -1 if that is not known */
        /* Of what the node `host` has of an object: */
        NOTE_STREAM,
        NOTE_LOCK,
        NOTE_CACHED,
        NOTE_AWAITED, /* a request that the target has booked */
        NOTE_DIRTY,
        /* Of a target: */
        NOTE_BOOKED,
    } kind;
    int file, object, host, target;
    struct range range;
    union {
        struct volume_id volume;
        struct {
            int plan;
            int64_t size, made_end;
        } of_file;
        struct {
            int64_t allocated, stored, behind_end;
            sim_time written_at;
        } of_object;
        struct {
            int64_t known_size;
            bool is_uncommitted;
        } of_stream;
        struct {
            int64_t last_use;
            bool write;
        } of_lock;
        struct booked_request request;
        struct booked_write booked;
        struct resident_block block;
        bool is_sent; /* of dirty data: it no longer waits for a full request */
    };
};
