/* What a data server does with a request that has reached it. */
#pragma once

#include "models/storage/file.h"

enum { PAGE_BYTES = 4096 };

/* Bytes of an object that lie less than a page apart. */
struct run {
    struct range range;
    int64_t bytes;
    struct run *next;
};

struct server_request {
    struct device_request io;
    struct file_object *object;
    struct run *runs; /* NULL if it is the one run from io.begin to io.end */
    /* Of a write: the pages of which it has only a part, and the client has not read the rest. */
    int64_t partial_pages[2];
    int partial_page_count;
    bool commits; /* of a write: the reply waits for the journal */
    struct callback served;
    sim_time written_at, confirmed_at; /* the server sets them when it books the target */
};

/* Notes the page in which `offset` lies, if it is a new one. */
void server_request_add_partial_page(struct server_request *request, int64_t offset);

/* Runs request->served when the reply may leave. */
void server_serve(struct server_request *request);

/* Runs `done`, perhaps at once, when all that the object's server has taken in is committed. */
void server_commit(struct file_object *object, enum cause cause, struct callback done);

/* What its object knows of a write once that is confirmed. */
void server_note_written(const struct server_request *request);

/* Counts that many bytes as unwritten until `end`. */
void server_hold_until(struct device *device, int64_t bytes, sim_time end);

void server_truncate(struct file_object *object, int64_t size);
