#include "trace/codec/reader.h"

#include "trace/codec/format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

struct piece {
    uint32_t rank, begin, end;
};

/* A block that is in memory, with where each of its ranks' records lie. */
struct unpacked {
    struct unpacked *previous, *next; /* in the order in which they were read */
    size_t block;
    struct bytes bytes;
    struct piece *pieces;
    size_t piece_count, piece_capacity;
};

struct block {
    uint64_t offset;
    uint32_t first_rank, last_rank, size;
    uint32_t ranks_served; /* once all are, it need not stay in memory */
    struct unpacked *unpacked;
};

struct trace_reader {
    int descriptor, ranks;
    char failure[256];
    ZSTD_DCtx *zstd;
    struct bytes packed, properties;
    struct trace_dictionary dictionary;
    const char **sites;
    size_t site_count, site_capacity;
    struct block *blocks;
    size_t block_count, block_capacity;
    size_t *batches; /* where each run of blocks with ascending ranks ends */
    size_t batch_count, batch_capacity;
    struct unpacked *oldest, *newest;
    size_t unpacked_size, extra_room;
};

__attribute__((format(printf, 2, 3))) static bool fail(struct trace_reader *reader,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*reader->failure)
        vsnprintf(reader->failure, sizeof reader->failure, format, arguments);
    va_end(arguments);
    return false;
}

static bool corrupt(struct trace_reader *reader, uint64_t offset, const char *cause)
{
    return fail(reader, "byte %" PRIu64 ": the trace is corrupt: %s", offset, cause);
}

static bool read_at(struct trace_reader *reader, uint64_t offset, void *to, size_t size)
{
    ssize_t got = pread(reader->descriptor, to, size, (off_t)offset);
    if (got < 0)
        return fail(reader, "byte %" PRIu64 ": %s", offset, strerror(errno));
    if ((size_t)got == size)
        return true;
    struct stat status = {0};
    fstat(reader->descriptor, &status);
    return fail(reader, "byte %jd: the trace is truncated; copy or record it again",
                (intmax_t)status.st_size);
}

static bool read_block(struct trace_reader *reader, uint64_t offset, uint32_t size,
                       struct bytes *contents)
{
    reader->packed.size = 0;
    uint8_t *packed = bytes_room(&reader->packed, size + 1);
    if (!read_at(reader, offset + sizeof(struct trace_block_header), packed, size))
        return false;
    const char *cause =
        bytes_decompress(&reader->zstd, packed, size, TRACE_LARGEST_BLOCK, contents);
    return !cause || corrupt(reader, offset, cause);
}

static bool read_start(struct trace_reader *reader)
{
    char magic[TRACE_MAGIC_SIZE];
    uint32_t version;
    if (!read_at(reader, 0, magic, sizeof magic) ||
        !read_at(reader, sizeof magic, &version, sizeof version))
        return false;
    if (memcmp(magic, TRACE_MAGIC, sizeof magic) != 0)
        return fail(reader, "byte 0: this is not a Farside trace");
    return version == TRACE_VERSION ||
           fail(reader,
                "byte 8: the trace has format version %" PRIu32 ", and this Farside reads %d; "
                "use a newer one",
                version, TRACE_VERSION);
}

static bool add_properties(struct trace_reader *reader, uint64_t offset, uint32_t size)
{
    struct bytes contents = {0};
    bool good = read_block(reader, offset, size, &contents);
    if (good && reader->properties.size + contents.size > TRACE_LARGEST_BLOCK)
        good = corrupt(reader, offset, "its properties are larger than the format allows");
    if (good)
        bytes_append(&reader->properties, contents.data, contents.size);
    bytes_clear(&contents);
    return good;
}

static void add_block(struct trace_reader *reader, uint64_t offset,
                      const struct trace_block_header *header)
{
    size_t index = reader->block_count++;
    reader->blocks =
        trace_grow(reader->blocks, &reader->block_capacity, index + 1, sizeof *reader->blocks);
    reader->blocks[index] =
        (struct block){offset, header->first_rank, header->last_rank, header->size, 0, NULL};
    if (index == 0 || header->first_rank <= reader->blocks[index - 1].last_rank)
        reader->batches = trace_grow(reader->batches, &reader->batch_capacity,
                                     ++reader->batch_count, sizeof *reader->batches);
    reader->batches[reader->batch_count - 1] = index + 1;
}

static bool read_end(struct trace_reader *reader, uint64_t offset,
                     const struct trace_block_header *header)
{
    if (!add_properties(reader, offset, header->size))
        return false;
    reader->ranks = (int)header->last_rank + 1;
    for (size_t i = 0; i < reader->block_count; i++)
        if (reader->blocks[i].last_rank > header->last_rank)
            return corrupt(reader, reader->blocks[i].offset, "it has records of too high a rank");
    uint64_t end = offset + sizeof *header + header->size;
    return pread(reader->descriptor, &(char){0}, 1, (off_t)end) <= 0 ||
           corrupt(reader, end, "there is data after its end");
}

static bool read_headers(struct trace_reader *reader)
{
    struct trace_block_header header;
    for (uint64_t offset = TRACE_START_SIZE;; offset += sizeof header + header.size) {
        if (!read_at(reader, offset, &header, sizeof header))
            return false;
        if (header.check != trace_block_check(&header, offset))
            return corrupt(reader, offset, "a block's header does not match its checksum");
        if (header.size > TRACE_LARGEST_BLOCK || header.last_rank >= TRACE_MOST_RANKS ||
            header.first_rank > header.last_rank)
            return corrupt(reader, offset, "a block's size or ranks are past the format's limits");
        if (header.type == TRACE_END)
            return read_end(reader, offset, &header);
        if (header.type == TRACE_RECORDS)
            add_block(reader, offset, &header);
        else if (header.type == TRACE_PROPERTIES && !add_properties(reader, offset, header.size))
            return false;
    }
}

const char *trace_reader_next_value(const struct trace_reader *reader, const char *key,
                                    size_t *position)
{
    const struct bytes *all = &reader->properties;
    while (*position < all->size) {
        struct byte_cursor in = {all->data + *position, all->data + all->size, false};
        const char *name = text_get(&in);
        const char *value = text_get(&in);
        *position = (size_t)(in.at - all->data);
        if (strcmp(name, key) == 0)
            return value;
    }
    return NULL;
}

const char *trace_reader_value(const struct trace_reader *reader, const char *key)
{
    return trace_reader_next_value(reader, key, &(size_t){0});
}

static void read_names(struct trace_reader *reader)
{
    const char *text;
    for (size_t at = 0; (text = trace_reader_next_value(reader, "operation", &at));)
        if (!trace_dictionary_add(&reader->dictionary, text))
            fail(reader, "the trace has \"%s\", which needs a newer Farside", text);
    for (size_t at = 0; (text = trace_reader_next_value(reader, "site", &at));) {
        reader->sites = trace_grow(reader->sites, &reader->site_capacity, reader->site_count + 1,
                                   sizeof *reader->sites);
        reader->sites[reader->site_count++] = text;
    }
}

struct trace_reader *trace_reader_open(int descriptor)
{
    struct trace_reader *reader = trace_grow(NULL, &(size_t){0}, 1, sizeof *reader);
    reader->descriptor = descriptor;
    if (read_start(reader) && read_headers(reader))
        read_names(reader);
    return reader;
}

static void drop(struct trace_reader *reader, struct unpacked *unpacked)
{
    *(unpacked->previous ? &unpacked->previous->next : &reader->oldest) = unpacked->next;
    *(unpacked->next ? &unpacked->next->previous : &reader->newest) = unpacked->previous;
    reader->unpacked_size -= unpacked->bytes.size;
    reader->blocks[unpacked->block].unpacked = NULL;
    bytes_clear(&unpacked->bytes);
    free(unpacked->pieces);
    free(unpacked);
}

void trace_reader_close(struct trace_reader *reader)
{
    while (reader->oldest)
        drop(reader, reader->oldest);
    close(reader->descriptor);
    ZSTD_freeDCtx(reader->zstd);
    bytes_clear(&reader->packed);
    bytes_clear(&reader->properties);
    free(reader->dictionary.words);
    free(reader->sites);
    free(reader->blocks);
    free(reader->batches);
    free(reader);
}

void trace_reader_expect_rank_order(struct trace_reader *reader)
{
    reader->extra_room = (size_t)256 << 20;
}

const char *trace_reader_failure(const struct trace_reader *reader)
{
    return *reader->failure ? reader->failure : NULL;
}

int trace_reader_ranks(const struct trace_reader *reader)
{
    return reader->ranks;
}

uint32_t trace_reader_site_count(const struct trace_reader *reader)
{
    return (uint32_t)reader->site_count;
}

const char *trace_reader_site(const struct trace_reader *reader, uint32_t site)
{
    return reader->sites[site - 1];
}

static bool find_pieces(struct unpacked *unpacked, const struct block *block)
{
    const uint8_t *start = unpacked->bytes.data;
    struct byte_cursor in = {start, start + unpacked->bytes.size, false};
    for (uint32_t rank = block->first_rank; in.at < in.end;) {
        uint64_t step = varint_get(&in), size = varint_get(&in);
        if (in.overrun || step > block->last_rank - rank || size > (uint64_t)(in.end - in.at) ||
            (step == 0 && unpacked->piece_count > 0))
            return false;
        rank += (uint32_t)step;
        uint32_t begin = (uint32_t)(in.at - start);
        unpacked->pieces = trace_grow(unpacked->pieces, &unpacked->piece_capacity,
                                      unpacked->piece_count + 1, sizeof *unpacked->pieces);
        unpacked->pieces[unpacked->piece_count++] =
            (struct piece){rank, begin, begin + (uint32_t)size};
        in.at += size;
    }
    return unpacked->piece_count > 0;
}

static const struct unpacked *unpack(struct trace_reader *reader, struct block *block)
{
    if (block->unpacked)
        return block->unpacked;
    while (reader->unpacked_size > trace_reading_room((size_t)reader->ranks) + reader->extra_room)
        drop(reader, reader->oldest);
    struct unpacked *unpacked = trace_grow(NULL, &(size_t){0}, 1, sizeof *unpacked);
    unpacked->block = (size_t)(block - reader->blocks);
    unpacked->previous = reader->newest;
    *(reader->oldest ? &reader->newest->next : &reader->oldest) = unpacked;
    reader->newest = unpacked;
    bool good = read_block(reader, block->offset, block->size, &unpacked->bytes) &&
                (find_pieces(unpacked, block) ||
                 corrupt(reader, block->offset, "a block's list of ranks is not valid"));
    reader->unpacked_size += unpacked->bytes.size;
    return block->unpacked = good ? unpacked : NULL;
}

static int compare_with_block(const void *rank, const void *item)
{
    const struct block *block = item;
    return (*(const uint32_t *)rank > block->last_rank) -
           (*(const uint32_t *)rank < block->first_rank);
}

static int compare_with_piece(const void *rank, const void *item)
{
    return *(const int *)rank - (int)((const struct piece *)item)->rank;
}

static struct block *block_at(const struct trace_reader *reader, const struct trace_cursor *cursor)
{
    size_t first = cursor->batch ? reader->batches[cursor->batch - 1] : 0;
    return bsearch(&cursor->rank, reader->blocks + first, reader->batches[cursor->batch] - first,
                   sizeof *reader->blocks, compare_with_block);
}

/* Returns whether it took the rest of the piece. It takes little more than the rank's share, so
 * that memory is bounded whatever order the ranks run in. */
static bool take_from(const struct unpacked *unpacked, const struct piece *piece, size_t share,
                      struct trace_cursor *cursor)
{
    struct bytes *ahead = &cursor->ahead;
    ahead->size -= cursor->position;
    if (ahead->size > 0)
        memmove(ahead->data, ahead->data + cursor->position, ahead->size);
    cursor->position = 0;
    size_t left = piece->end - piece->begin - cursor->taken;
    size_t size = left < share + ahead->size ? left : share + ahead->size;
    bytes_append(ahead, unpacked->bytes.data + piece->begin + cursor->taken, size);
    cursor->taken += (uint32_t)size;
    return size == left;
}

/* Adds more of the rank's records in the cursor's batch, if it has any, to those ahead of it. */
static void read_ahead(struct trace_reader *reader, struct trace_cursor *cursor)
{
    struct block *block = block_at(reader, cursor);
    const struct unpacked *unpacked = block ? unpack(reader, block) : NULL;
    const struct piece *piece =
        unpacked ? bsearch(&cursor->rank, unpacked->pieces, unpacked->piece_count, sizeof *piece,
                           compare_with_piece)
                 : NULL;
    size_t ranks = (size_t)reader->ranks;
    cursor->has_all =
        !piece || take_from(unpacked, piece, trace_reading_room(ranks) / ranks, cursor);
    if (unpacked && cursor->has_all &&
        ++block->ranks_served > block->last_rank - block->first_rank) {
        block->ranks_served = 0;
        drop(reader, block->unpacked);
    }
}

static bool decode_next(struct trace_reader *reader, struct trace_cursor *cursor,
                        struct trace_record *record)
{
    const struct bytes *ahead = &cursor->ahead;
    if (cursor->position == ahead->size)
        return false;
    struct byte_cursor in = {ahead->data + cursor->position, ahead->data + ahead->size, false};
    int64_t clock = cursor->clock;
    if (!trace_record_decode(&in, &reader->dictionary, &clock, record) ||
        record->site > reader->site_count)
        return false;
    cursor->position = (uint32_t)(in.at - ahead->data);
    cursor->clock = clock;
    return true;
}

bool trace_reader_next(struct trace_reader *reader, struct trace_cursor *cursor,
                       struct trace_record *record)
{
    while (!*reader->failure && cursor->batch < reader->batch_count) {
        if (decode_next(reader, cursor, record))
            return true;
        if (!cursor->has_all) {
            read_ahead(reader, cursor);
            continue;
        }
        if (cursor->position < cursor->ahead.size)
            fail(reader, "byte %" PRIu64 ": the trace is corrupt: a record of rank %d is not valid",
                 block_at(reader, cursor)->offset, cursor->rank);
        cursor->batch++;
        cursor->taken = 0;
        cursor->has_all = false;
    }
    bytes_clear(&cursor->ahead);
    cursor->position = 0;
    return false;
}
