/* SMPI's time-independent traces. They are read twice: first to survey them, then to make records.
 * Sizes become bytes. */
#pragma once

#include "replay/import/formats.h"

struct ti_request {
    int64_t source, destination, tag;
    int64_t number;
    bool tested;
};

struct ti_rank {
    bool started, located;
    bool awaits_finalize;
    bool has_tested;           /* so a request may have ended unseen */
    uint32_t site;             /* if it is located */
    int default_size;          /* of an element */
    GArray *pending;           /* of struct ti_request; NULL until there is one */
    int64_t last_request;      /* numbers start again when none is pending */
    unsigned waited_any;       /* how many of the pending ones, not known which, are complete */
    unsigned even_collectives; /* so far */
    int locks;
    bool locked_all;
    GArray *locked;     /* targets, or NULL */
    int64_t file_at[2]; /* where it next reads and writes; in the survey, how much it does */
};

struct ti {
    struct import *import;
    GArray *ranks;
    /* What the survey finds. */
    bool old; /* from SimGrid 3.19 or before, which wrote no tags */
    bool has_window, has_file;
    int64_t window_size, file_size;
    GArray *largest_blocks; /* int64_t, for each collective with blocks of one size */

    /* The line being read. */
    int index;
    struct ti_rank *rank;
    char **fields;
    int field_count;
    GError **error; /* reading a field that is missing or wrong sets it, and gives 0 */
};

struct ti_action {
    const char *name; /* in any case */
    void (*add)(struct ti *ti, int call);
    int call;
};

/* Each ends with an empty row. */
extern const struct ti_action ti_message_actions[], ti_collective_actions[], ti_rma_actions[];

/* A field, rounded. One that is optional is 0 if the line is too short. */
int64_t ti_number(struct ti *ti, int field);
int64_t ti_optional(struct ti *ti, int field);

/* The size of the type in that field, or of the default type if the line is too short. */
int ti_type_size(struct ti *ti, int field);

/* Whether that field holds SMPI's mark for a derived type. */
bool ti_is_derived(struct ti *ti, int field);

/* The count in one field times the size of the type in another. */
int64_t ti_bytes(struct ti *ti, int count_field, int type_field);

/* The same for data that is received, of which a derived type takes any amount. */
#define TI_ANY_SIZE (INT64_C(1) << 40)
int64_t ti_room(struct ti *ti, int count_field, int type_field);

void ti_survey_collective(struct ti *ti, const struct ti_action *action);

/* A number for a new request, which a later line may wait for. */
int64_t ti_add_request(struct ti *ti, int64_t source, int64_t destination, int64_t tag);
enum { TI_NOT_A_MESSAGE = -1000 }; /* the tag of any other request */

/* Waits for all that are pending. */
void ti_wait_all(struct ti *ti, int call);

/* One-sided and file lines, for which the trace has no window and no file. */
void ti_survey_rma(struct ti *ti, const struct ti_action *action);
void ti_add_io(struct ti *ti, bool survey);
void ti_lay_out_file(struct ti *ti);
void ti_open_objects(struct ti *ti);
void ti_close_objects(struct ti *ti);
