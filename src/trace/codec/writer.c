#include "trace/codec/writer.h"

#include "base/home.h"
#include "trace/codec/format.h"

#include <errno.h>
#include <string.h>
#include <zstd.h>

/* Small enough to unpack for the sake of one rank. */
enum { BLOCK_SIZE = 64 << 10 };

struct stream {
    struct bytes held;
    int64_t clock;
};

struct trace_writer {
    FILE *file;
    uint64_t offset;
    const char *failure;
    ZSTD_CCtx *zstd;
    struct bytes properties, encoded, block, packed;
    size_t first_rank, last_rank; /* in `block` */
    struct stream *streams;
    size_t ranks, stream_capacity;
    size_t held; /* over all streams */
    uint32_t sites, op_count;
    uint32_t numbers[TRACE_OP_COUNT]; /* counted from 1, in the order of first use */
};

static void put(struct trace_writer *writer, const void *data, size_t size)
{
    if (!writer->failure && fwrite(data, 1, size, writer->file) != size)
        writer->failure = strerror(errno);
    writer->offset += size;
}

MOVES static void put_block(struct trace_writer *writer, struct trace_block_header header,
                            struct bytes *contents)
{
    AT_HOME;
    if (!writer->failure)
        writer->failure =
            bytes_compress(&writer->zstd, contents->data, contents->size, &writer->packed);
    header.size = (uint32_t)writer->packed.size;
    header.check = trace_block_check(&header, writer->offset);
    put(writer, &header, sizeof header);
    put(writer, writer->packed.data, writer->packed.size);
    contents->size = 0;
}

struct trace_writer *trace_writer_new(FILE *file)
{
    struct trace_writer *writer = trace_grow(NULL, &(size_t){0}, 1, sizeof *writer);
    writer->file = file;
    put(writer, TRACE_MAGIC, TRACE_MAGIC_SIZE);
    put(writer, &(uint32_t){TRACE_VERSION}, sizeof(uint32_t));
    return writer;
}

static void put_properties(struct trace_writer *writer)
{
    if (writer->properties.size > 0)
        put_block(writer, (struct trace_block_header){.type = TRACE_PROPERTIES},
                  &writer->properties);
}

void trace_writer_set(struct trace_writer *writer, const char *key, const char *value)
{
    bytes_append(&writer->properties, key, strlen(key) + 1);
    bytes_append(&writer->properties, value, strlen(value) + 1);
    if (writer->properties.size > BLOCK_SIZE && home_is_in_reach())
        put_properties(writer);
}

uint32_t trace_writer_add_site(struct trace_writer *writer, const char *text)
{
    trace_writer_set(writer, "site", text);
    return ++writer->sites;
}

static void put_records(struct trace_writer *writer)
{
    put_properties(writer);
    struct trace_block_header header = {.type = TRACE_RECORDS,
                                        .first_rank = (uint32_t)writer->first_rank,
                                        .last_rank = (uint32_t)writer->last_rank};
    if (writer->block.size > 0)
        put_block(writer, header, &writer->block);
}

/* A block holds ranks in ascending order: for each, its distance from the one before, the length
 * of its records, and the records. */
static void move_to_block(struct trace_writer *writer, size_t rank)
{
    struct bytes *held = &writer->streams[rank].held;
    if (writer->block.size == 0)
        writer->first_rank = writer->last_rank = rank;
    bytes_append_varint(&writer->block, rank - writer->last_rank);
    bytes_append_varint(&writer->block, held->size);
    bytes_append(&writer->block, held->data, held->size);
    writer->last_rank = rank;
    writer->held -= held->size;
    held->size = 0;
    if (held->capacity > 4 * trace_batch_size(writer->ranks) / writer->ranks)
        bytes_clear(held);
    if (writer->block.size >= BLOCK_SIZE)
        put_records(writer);
}

static void put_batch(struct trace_writer *writer)
{
    for (size_t rank = 0; rank < writer->ranks; rank++)
        if (writer->streams[rank].held.size > 0)
            move_to_block(writer, rank);
    put_records(writer);
}

static uint32_t number_of(struct trace_writer *writer, int op)
{
    if (!writer->numbers[op]) {
        char definition[TRACE_DEFINITION_SIZE];
        trace_op_define(op, definition);
        trace_writer_set(writer, "operation", definition);
        writer->numbers[op] = ++writer->op_count;
    }
    return writer->numbers[op] - 1;
}

void trace_writer_add(struct trace_writer *writer, int rank, const struct trace_record *record)
{
    if (record->count > TRACE_MOST_VALUES) {
        writer->failure = "a call has more than the limit of 16777216 values in its arrays";
        return;
    }
    if ((size_t)rank >= writer->ranks) {
        writer->ranks = (size_t)rank + 1;
        writer->streams = trace_grow(writer->streams, &writer->stream_capacity, writer->ranks,
                                     sizeof *writer->streams);
    }
    struct stream *stream = &writer->streams[rank];
    size_t before = stream->held.size;
    /* Encoding asks for the most room that it could need, which only a large stream has spare. */
    bool roomy = stream->held.capacity - before >= trace_record_room(record);
    writer->encoded.size = 0;
    trace_record_encode(record, number_of(writer, record->op), &stream->clock,
                        roomy ? &stream->held : &writer->encoded);
    if (!roomy)
        bytes_append(&stream->held, writer->encoded.data, writer->encoded.size);
    writer->held += stream->held.size - before;
    if (!home_is_in_reach())
        return;
    if (stream->held.size >= BLOCK_SIZE)
        move_to_block(writer, (size_t)rank);
    else if (writer->held >= trace_batch_size(writer->ranks))
        put_batch(writer);
}

const char *trace_writer_finish(struct trace_writer *writer, int ranks)
{
    put_batch(writer);
    put_block(writer,
              (struct trace_block_header){.type = TRACE_END, .last_rank = (uint32_t)ranks - 1},
              &writer->block);
    if (!writer->failure && fflush(writer->file) != 0)
        writer->failure = strerror(errno);
    const char *failure = writer->failure;
    for (size_t rank = 0; rank < writer->ranks; rank++)
        bytes_clear(&writer->streams[rank].held);
    free(writer->streams);
    bytes_clear(&writer->properties);
    bytes_clear(&writer->encoded);
    bytes_clear(&writer->block);
    bytes_clear(&writer->packed);
    ZSTD_freeCCtx(writer->zstd);
    free(writer);
    return failure;
}
