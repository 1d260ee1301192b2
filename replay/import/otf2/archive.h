/* An OTF2 archive as plain tables, and the events of one rank at a time. */
#pragma once

#include "base/error.h"
#include "replay/formats/otf2_shared.h"

enum otf2_table {
    OTF2_STRINGS,
    OTF2_REGIONS,
    OTF2_GROUPS,
    OTF2_COMMS,
    OTF2_WINDOWS,
    OTF2_FILES,
    OTF2_HANDLES,
    OTF2_PARADIGMS,
    OTF2_TABLE_COUNT
};

/* Each kind uses what it has of these. References are checked when they are followed. */
struct otf2_definition {
    uint32_t id;
    char *name;
    uint32_t group, comm, file, paradigm;
    bool library; /* a region of MPI or of I/O, whose time is not computing */
    bool self;    /* the group of MPI_COMM_SELF */
    bool inter;
    bool global_ranks; /* events on a communicator of this group give ranks in MPI_COMM_WORLD */
    GArray *members;   /* of a group: int64_t ranks */
};

struct otf2_event {
    enum otf2_event_kind {
        OTF2_ENTER,
        OTF2_LEAVE,
        OTF2_PAUSE, /* of the program, for the tracer; it ends at `number` */
        OTF2_UNMODELLED,
        OTF2_SEND,
        OTF2_ISEND,
        OTF2_RECEIVE,
        OTF2_IRECEIVE, /* complete */
        OTF2_REQUESTED,
        OTF2_COMPLETED,
        OTF2_CANCELLED,
        OTF2_COLLECTIVE_BEGIN,
        OTF2_COLLECTIVE,
        OTF2_ICOLLECTIVE, /* complete */
        OTF2_WINDOW_CREATE,
        OTF2_WINDOW_DESTROY,
        OTF2_WINDOW_COLLECTIVE,
        OTF2_GROUP_SYNC,
        OTF2_LOCK,
        OTF2_UNLOCK,
        OTF2_WINDOW_SYNC,
        OTF2_ONE_SIDED,
        OTF2_ONE_SIDED_COMPLETE,
        OTF2_FILE_OPEN,
        OTF2_FILE_DUPLICATE,
        OTF2_FILE_CLOSE,
        OTF2_FILE_SEEK,
        OTF2_FILE_ACCESS,
        OTF2_FILE_COMPLETE,
        OTF2_FILE_DELETE,
    } kind;
    uint32_t object; /* its region, communicator, window, file or file handle */
    uint32_t peer;   /* or a root, a group, or the handle that is duplicated */
    uint32_t detail; /* a tag, or a kind of operation, of lock or of access */
    uint32_t flags;
    uint64_t time, number, bytes, received;
    int64_t offset;                   /* of an access; -1 if it is not given */
    const struct otf2_event *outcome; /* of a request or an access: the record of its end */
    const char *what;                 /* of an unmodelled one: what the user is told */
};

struct otf2_archive {
    const char *path;
    OTF2_Reader *reader;
    GHashTable *tables[OTF2_TABLE_COUNT]; /* struct otf2_definition by id */
    GArray *locations;                    /* uint64_t, by rank */
    GArray *all_locations;
    double ticks_per_second;
    uint32_t offset_attribute;
    GArray *events; /* of the rank last read */
};

/* It must be closed even if this fails. */
bool otf2_open(struct otf2_archive *archive, const char *path, GError **error);
void otf2_close(struct otf2_archive *archive);

bool otf2_read_events(struct otf2_archive *archive, int rank, GError **error);

/* NULL if there is none. */
const struct otf2_definition *otf2_find(const struct otf2_archive *archive, enum otf2_table table,
                                        uint32_t id);
