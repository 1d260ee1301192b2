#include "trace/codec/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1 };

void *trace_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    size_t grown = needed > *capacity * 2 ? needed : *capacity * 2;
    char *moved = reallocarray(items, grown, item_size);
    if (!moved) {
        fputs("farside: out of memory for a trace; try fewer ranks\n", stderr);
        abort();
    }
    memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return moved;
}

void bytes_append(struct bytes *bytes, const void *data, size_t count)
{
    if (count > 0)
        memcpy(bytes_room(bytes, count), data, count);
    bytes->size += count;
}

void bytes_append_varint(struct bytes *bytes, uint64_t value)
{
    uint8_t *end = varint_put(bytes_room(bytes, VARINT_MOST_BYTES), value);
    bytes->size = (size_t)(end - bytes->data);
}

void bytes_clear(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

const char *text_get(struct byte_cursor *cursor)
{
    const uint8_t *start = cursor->at;
    const uint8_t *end = memchr(start, 0, (size_t)(cursor->end - start));
    cursor->overrun |= !end;
    cursor->at = end ? end + 1 : cursor->end;
    return end ? (const char *)start : "";
}

const char *bytes_compress(ZSTD_CCtx **context, const void *from, size_t size, struct bytes *to)
{
    if (!*context) {
        if (!(*context = ZSTD_createCCtx()))
            return "out of memory";
        ZSTD_CCtx_setParameter(*context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(*context, ZSTD_c_checksumFlag, 1);
    }
    size_t bound = ZSTD_compressBound(size);
    to->size = 0;
    size_t result = ZSTD_compress2(*context, bytes_room(to, bound), bound, from, size);
    if (ZSTD_isError(result))
        return ZSTD_getErrorName(result);
    to->size = result;
    return NULL;
}

const char *bytes_decompress(ZSTD_DCtx **context, const void *from, size_t size, size_t limit,
                             struct bytes *to)
{
    if (!*context && !(*context = ZSTD_createDCtx()))
        return "out of memory";
    to->size = 0;
    unsigned long long whole = ZSTD_getFrameContentSize(from, size);
    if (whole == ZSTD_CONTENTSIZE_ERROR || whole == ZSTD_CONTENTSIZE_UNKNOWN)
        return "it is not a zstd frame";
    if (whole > limit)
        return "it is larger than the format allows";
    size_t result = ZSTD_decompressDCtx(*context, bytes_room(to, whole + 1), whole, from, size);
    if (ZSTD_isError(result))
        return ZSTD_getErrorName(result);
    to->size = result;
    return NULL;
}
