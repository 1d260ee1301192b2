/* One step of one rank, and its encoding. */
#pragma once

#include "trace/codec/bytes.h"
#include "trace/codec/schema.h"

enum { TRACE_MOST_VALUES = 1 << 24, TRACE_MOST_RANKS = 1 << 24 };

struct trace_record {
    int op;
    bool failed;             /* the call returned an error */
    uint32_t site;           /* counted from 1 in the trace's own list; 0 if unknown */
    int64_t start, duration; /* nanoseconds, as observed; both 0 if they were not */
    int64_t *values;         /* of all its fields, in order */
    size_t count, capacity;
};

/* Adds `count` values, which the caller sets. */
static inline int64_t *trace_record_extend(struct trace_record *record, size_t count)
{
    if (record->count + count >= record->capacity)
        record->values = trace_grow(record->values, &record->capacity, record->count + count + 3,
                                    sizeof *record->values);
    record->count += count;
    return record->values + record->count - count;
}

static inline void trace_record_add(struct trace_record *record, int64_t value)
{
    *trace_record_extend(record, 1) = value;
}

/* NULL counts as empty. */
void trace_record_add_text(struct trace_record *record, const char *text);

/* Adds zeros and empty lists for the fields from that one on. */
void trace_record_pad(struct trace_record *record, int first_field);

/* Sets its operation and values. */
void trace_record_from_posix(struct trace_record *record, const struct posix_call *call);

void trace_record_copy(struct trace_record *to, const struct trace_record *from);
void trace_record_clear(struct trace_record *record);

/* How many values the field that starts at `values` has. */
static inline size_t trace_field_width(const struct trace_field *field, const int64_t *values)
{
    return trace_type_is_list(field->type) ? 1 + (size_t)*values
                                           : 1 + (size_t)(field->type == TRACE_BUFFER);
}

/* Where a field's values start. The record may end there. */
const int64_t *trace_record_field(const struct trace_record *record, int field);

/* The same for its first field with that role, or NULL. */
const int64_t *trace_record_role(const struct trace_record *record, enum trace_role role);

/* Whether it is a poll that found nothing. */
bool trace_record_is_miss(const struct trace_record *record);

/* The most bytes that it can take. */
static inline size_t trace_record_room(const struct trace_record *record)
{
    return (record->count + 4) * VARINT_MOST_BYTES;
}

/* `number` is the operation's in the file. Times are stored against `*clock`, the end of the rank's
 * previous record, which is then moved on. */
void trace_record_encode(const struct trace_record *record, uint32_t number, int64_t *clock,
                         struct bytes *out);

/* The operations of a file, in the order of their numbers there. */
struct trace_dictionary {
    struct trace_word {
        int op, field_count;
        int first_list, values_before_list; /* as if a list followed the last field */
    } * words;
    size_t count, capacity;
};

/* A definition is the name of an operation, a space, and its number of fields. */
enum { TRACE_DEFINITION_SIZE = 64 };
void trace_op_define(int op, char definition[TRACE_DEFINITION_SIZE]);

/* False if this version does not know it. */
bool trace_dictionary_add(struct trace_dictionary *dictionary, const char *definition);

/* False if the bytes are no record. */
bool trace_record_decode(struct byte_cursor *in, const struct trace_dictionary *dictionary,
                         int64_t *clock, struct trace_record *record);
