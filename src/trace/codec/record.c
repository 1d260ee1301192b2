#include "trace/codec/record.h"

#include <stdio.h>
#include <string.h>

void trace_record_add_text(struct trace_record *record, const char *text)
{
    trace_record_add(record, text ? (int64_t)strlen(text) : 0);
    for (; text && *text; text++)
        trace_record_add(record, (unsigned char)*text);
}

void trace_record_pad(struct trace_record *record, int first_field)
{
    const struct trace_op *op = &trace_ops()[record->op];
    for (int i = first_field; i < op->field_count; i++) {
        trace_record_add(record, 0);
        if (op->fields[i].type == TRACE_BUFFER)
            trace_record_add(record, 0);
    }
}

void trace_record_from_posix(struct trace_record *record, const struct posix_call *call)
{
    record->op = TRACE_POSIX + (int)call->op;
    record->count = 0;
    const int64_t numbers[] = {[TRACE_POSIX_FILE] = call->file,
                               [TRACE_POSIX_FLAGS] = call->flags,
                               [TRACE_POSIX_OFFSET] = call->offset,
                               [TRACE_POSIX_BYTES] = call->bytes,
                               [TRACE_POSIX_REQUEST] = call->request};
    const struct trace_op *op = &trace_ops()[record->op];
    for (int i = 0; i < op->field_count; i++) {
        int member = op->fields[i].parameter;
        if (op->fields[i].type == TRACE_TEXT)
            trace_record_add_text(record, member == TRACE_POSIX_PATH ? call->path : call->new_path);
        else
            trace_record_add(record, numbers[member]);
    }
}

void trace_record_copy(struct trace_record *to, const struct trace_record *from)
{
    size_t capacity = to->capacity;
    int64_t *values = trace_grow(to->values, &capacity, from->count + 1, sizeof *values);
    if (from->count > 0)
        memcpy(values, from->values, from->count * sizeof *values);
    *to = *from;
    to->values = values;
    to->capacity = capacity;
}

void trace_record_clear(struct trace_record *record)
{
    free(record->values);
    *record = (struct trace_record){0};
}

const int64_t *trace_record_field(const struct trace_record *record, int field)
{
    const struct trace_field *fields = trace_ops()[record->op].fields;
    const int64_t *at = record->values;
    for (int i = 0; i < field; i++)
        at += trace_field_width(&fields[i], at);
    return at;
}

const int64_t *trace_record_role(const struct trace_record *record, enum trace_role role)
{
    const struct trace_op *op = &trace_ops()[record->op];
    for (int i = op->input_count; i < op->field_count; i++)
        if (op->fields[i].role == role)
            return trace_record_field(record, i);
    return NULL;
}

bool trace_record_is_miss(const struct trace_record *record)
{
    if (!trace_ops()[record->op].poll)
        return false;
    return *trace_record_role(record, record->op == CALL_Testsome ? TRACE_INDICES : TRACE_FLAG) ==
           0;
}

void trace_record_encode(const struct trace_record *record, uint32_t number, int64_t *clock,
                         struct bytes *out)
{
    bool timed = record->start != 0 || record->duration != 0;
    uint8_t *at = bytes_room(out, trace_record_room(record));
    at = varint_put(at, (uint64_t)number << 2 | (uint64_t)timed << 1 | record->failed);
    at = varint_put(at, record->site);
    if (timed) {
        at = varint_put(at, zigzag((int64_t)((uint64_t)record->start - (uint64_t)*clock)));
        at = varint_put(at, (uint64_t)record->duration);
        *clock = (int64_t)((uint64_t)record->start + (uint64_t)record->duration);
    }
    const int64_t *values = record->values; /* may be NULL if there are none */
    for (size_t i = 0, count = record->count; i < count; i++)
        at = varint_put(at, zigzag(values[i]));
    out->size = (size_t)(at - out->data);
}

void trace_op_define(int op, char definition[TRACE_DEFINITION_SIZE])
{
    const struct trace_op *known = &trace_ops()[op];
    snprintf(definition, TRACE_DEFINITION_SIZE, "%s %d", known->name, known->field_count);
}

static struct trace_word word_of(int op, int field_count)
{
    struct trace_word word = {.op = op, .field_count = field_count};
    for (const struct trace_field *field = trace_ops()[op].fields;
         word.first_list < field_count && !trace_type_is_list(field->type); field++) {
        word.first_list++;
        word.values_before_list += 1 + (field->type == TRACE_BUFFER);
    }
    return word;
}

bool trace_dictionary_add(struct trace_dictionary *dictionary, const char *definition)
{
    char name[TRACE_DEFINITION_SIZE];
    size_t length = strcspn(definition, " ");
    snprintf(name, sizeof name, "%.*s", (int)length, definition);
    int op = trace_op_named(name);
    long field_count = strtol(definition + length, NULL, 10);
    if (op < 0 || field_count < 0 || field_count > trace_ops()[op].field_count)
        return false;
    dictionary->words = trace_grow(dictionary->words, &dictionary->capacity, dictionary->count + 1,
                                   sizeof *dictionary->words);
    dictionary->words[dictionary->count++] = word_of(op, (int)field_count);
    return true;
}

static inline void decode_values(struct byte_cursor *in, size_t count, struct trace_record *record)
{
    int64_t *values = trace_record_extend(record, count);
    struct byte_cursor local = *in; /* stays in registers */
    if ((size_t)(local.end - local.at) >= count * VARINT_MOST_BYTES)
        for (size_t i = 0; i < count; i++)
            values[i] = unzigzag(varint_get_in_bounds(&local));
    else
        for (size_t i = 0; i < count; i++)
            values[i] = unzigzag(varint_get(&local));
    *in = local;
}

static bool decode_field(struct byte_cursor *in, const struct trace_field *field,
                         struct trace_record *record)
{
    int64_t first = unzigzag(varint_get(in));
    trace_record_add(record, first);
    int64_t more = trace_type_is_list(field->type) ? first : field->type == TRACE_BUFFER;
    if (more < 0 || more > in->end - in->at || more > TRACE_MOST_VALUES - (int64_t)record->count)
        return false;
    decode_values(in, (size_t)more, record);
    return true;
}

/* Returns the number of its operation. */
static uint64_t decode_head(struct byte_cursor *in, int64_t *clock, struct trace_record *record)
{
    struct byte_cursor local = *in;
    uint64_t head = varint_get(&local);
    record->failed = head & 1;
    record->site = (uint32_t)varint_get(&local);
    record->start = record->duration = 0;
    if (head & 2) {
        record->start = (int64_t)((uint64_t)*clock + (uint64_t)unzigzag(varint_get(&local)));
        record->duration = (int64_t)varint_get(&local);
        *clock = (int64_t)((uint64_t)record->start + (uint64_t)record->duration);
    }
    *in = local;
    return head >> 2;
}

bool trace_record_decode(struct byte_cursor *in, const struct trace_dictionary *dictionary,
                         int64_t *clock, struct trace_record *record)
{
    uint64_t number = decode_head(in, clock, record);
    if (number >= dictionary->count)
        return false;
    struct trace_word word = dictionary->words[number];
    record->op = word.op;
    record->count = 0;
    const struct trace_op *op = &trace_ops()[word.op];
    decode_values(in, (size_t)word.values_before_list, record);
    for (int i = word.first_list; i < word.field_count; i++)
        if (!decode_field(in, &op->fields[i], record))
            return false;
    if (word.field_count < op->field_count)
        trace_record_pad(record, word.field_count);
    return !in->overrun;
}
