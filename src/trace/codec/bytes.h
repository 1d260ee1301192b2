/* Growing arrays and variable-length integers. The codec uses only libc and zstd, so that the
 * recorder can be built alone on a cluster. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VARINT_MOST_BYTES = 10 };

/* Returns `items` with room for `needed` of them, the new ones zeroed. Never fails. */
void *trace_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

struct bytes {
    uint8_t *data;
    size_t size, capacity;
};

/* Where `count` more bytes can be written. */
static inline uint8_t *bytes_room(struct bytes *bytes, size_t count)
{
    if (bytes->size + count > bytes->capacity)
        bytes->data = trace_grow(bytes->data, &bytes->capacity, bytes->size + count, 1);
    return bytes->data + bytes->size;
}

void bytes_append(struct bytes *bytes, const void *data, size_t count);
void bytes_append_varint(struct bytes *bytes, uint64_t value);
void bytes_clear(struct bytes *bytes);

static inline uint8_t *varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Bytes being read. Reading past the end gives zeros and sets `overrun`. */
struct byte_cursor {
    const uint8_t *at, *end;
    bool overrun;
};

static inline uint64_t varint_get(struct byte_cursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

/* The same, for a caller who knows that VARINT_MOST_BYTES are left. */
static inline uint64_t varint_get_in_bounds(struct byte_cursor *cursor)
{
    const uint8_t *at = cursor->at;
    /* Ranks and offsets take one byte or two at random, which a branch would mispredict. */
    unsigned more = at[0] >> 7, second = at[1] & (0U - more);
    if (__builtin_expect(second >= 0x80, 0))
        return varint_get(cursor);
    cursor->at += 1 + more;
    return (at[0] & 0x7fU) | second << 7;
}

/* A string that ends in a zero byte. */
const char *text_get(struct byte_cursor *cursor);

/* Small negative numbers become small positive ones. */
static inline uint64_t zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

/* Replaces the contents of `to`. Frames carry their size and a checksum. They return what went
 * wrong, or NULL. `*context` is zstd's, made at the first use. */
struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;
const char *bytes_compress(struct ZSTD_CCtx_s **context, const void *from, size_t size,
                           struct bytes *to);
const char *bytes_decompress(struct ZSTD_DCtx_s **context, const void *from, size_t size,
                             size_t limit, struct bytes *to);
