#include "mpi/datatype/shape.h"

const struct layout layout_empty = {.kind = LAYOUT_RUN, .ascending = true};

static int64_t checked(struct shaper *shaper, bool overflowed, const int64_t *result)
{
    shaper->overflowed |= overflowed || *result == INT64_MIN;
    return shaper->overflowed ? 0 : *result;
}

int64_t shaper_add(struct shaper *shaper, int64_t a, int64_t b)
{
    int64_t sum;
    return checked(shaper, __builtin_add_overflow(a, b, &sum), &sum);
}

int64_t shaper_multiply(struct shaper *shaper, int64_t a, int64_t b)
{
    int64_t product;
    return checked(shaper, __builtin_mul_overflow(a, b, &product), &product);
}

static void *keep(struct shaper *shaper, const void *bytes, size_t size)
{
    shaper->memory = g_slist_prepend(shaper->memory, g_memdup2(bytes, size));
    return shaper->memory->data;
}

static const struct layout *keep_layout(struct shaper *shaper, struct layout layout)
{
    shaper_add(shaper, layout.bounds.end, -layout.bounds.begin); /* its length must fit too */
    return shaper->overflowed ? &layout_empty : keep(shaper, &layout, sizeof layout);
}

/* Moves the beginning and the end by their own amounts. */
static struct range moved(struct shaper *shaper, struct range range, int64_t begin, int64_t end)
{
    return (struct range){shaper_add(shaper, range.begin, begin),
                          shaper_add(shaper, range.end, end)};
}

/* The bounds of `count` copies, `stride` apart. */
static struct range spread(struct shaper *shaper, struct range bounds, int64_t count,
                           int64_t stride)
{
    int64_t last = shaper_multiply(shaper, count - 1, stride);
    return moved(shaper, bounds, MIN(last, 0), MAX(last, 0));
}

static const struct layout *make_run(struct shaper *shaper, int64_t offset, int64_t size)
{
    return keep_layout(shaper, (struct layout){.kind = LAYOUT_RUN,
                                               .offset = offset,
                                               .size = size,
                                               .runs = 1,
                                               .bounds = {offset, shaper_add(shaper, offset, size)},
                                               .ascending = true});
}

static bool copies_join(const struct layout *layout, int64_t count, int64_t stride)
{
    return layout->kind == LAYOUT_RUN && (count == 1 || stride == layout->size);
}

static const struct layout *repeat(struct shaper *shaper, const struct layout *child, int64_t count,
                                   int64_t stride)
{
    if (count == 1 || child->size == 0)
        return child;
    int64_t size = shaper_multiply(shaper, count, child->size), period;
    if (copies_join(child, count, stride))
        return make_run(shaper, child->offset, size);
    struct layout copies = {
        .kind = LAYOUT_REPEAT,
        .size = size,
        .runs = shaper_multiply(shaper, count, child->runs),
        .bounds = spread(shaper, child->bounds, count, stride),
        .ascending = child->ascending && stride >= range_length(child->bounds),
        .count = count,
        .stride = stride,
        .child = child,
    };
    if (child->kind == LAYOUT_REPEAT &&
        !__builtin_mul_overflow(child->count, child->stride, &period) && period == stride) {
        copies.offset = child->offset;
        copies.count = shaper_multiply(shaper, count, child->count);
        copies.stride = child->stride;
        copies.child = child->child;
    }
    return keep_layout(shaper, copies);
}

static const struct layout *shift(struct shaper *shaper, const struct layout *layout,
                                  int64_t offset)
{
    if (offset == 0 || layout->size == 0)
        return layout;
    struct layout shifted = *layout;
    shifted.offset = shaper_add(shaper, layout->offset, offset);
    shifted.bounds = moved(shaper, layout->bounds, offset, offset);
    return keep_layout(shaper, shifted);
}

struct shape shape_repeat(struct shaper *shaper, struct shape shape, int64_t count, int64_t stride)
{
    if (count == 0 || !shape.layout)
        return (struct shape){0};
    struct range bounds = spread(shaper, (struct range){shape.lower, shape.upper}, count, stride);
    return (struct shape){repeat(shaper, shape.layout, count, stride), bounds.begin, bounds.end};
}

struct shape shape_shift(struct shaper *shaper, struct shape shape, int64_t offset)
{
    if (!shape.layout)
        return shape;
    struct range bounds = moved(shaper, (struct range){shape.lower, shape.upper}, offset, offset);
    return (struct shape){shift(shaper, shape.layout, offset), bounds.begin, bounds.end};
}

static void append(struct shape_list *list, int64_t offset, const struct layout *layout)
{
    if (!list->entries)
        list->entries = g_array_new(false, false, sizeof(struct layout_entry));
    struct layout_entry entry = {offset, list->size, layout};
    g_array_append_val(list->entries, entry);
    list->size = shaper_add(list->shaper, list->size, layout->size);
}

static void close_run(struct shape_list *list)
{
    int64_t length = shaper_add(list->shaper, list->open_run.end, -list->open_run.begin);
    if (length == 0)
        return;
    const struct layout **shared = &list->runs[length % SHAPE_LIST_RUNS];
    if (!*shared || (*shared)->size != length)
        *shared = make_run(list->shaper, 0, length);
    append(list, list->open_run.begin, *shared);
    list->open_run = (struct range){0, 0};
}

/* Reuses the last entry's layout if it is the same, so that even spacing can be seen later. */
static const struct layout *repeat_again(struct shape_list *list, const struct layout *child,
                                         int64_t count, int64_t stride)
{
    if (list->entries && count > 1) {
        const struct layout *last =
            g_array_index(list->entries, struct layout_entry, list->entries->len - 1).layout;
        if (last->child == child && last->count == count && last->stride == stride &&
            last->offset == 0)
            return last;
    }
    return repeat(list->shaper, child, count, stride);
}

void shape_list_add(struct shape_list *list, int64_t offset, struct shape shape, int64_t count,
                    int64_t stride)
{
    struct shaper *shaper = list->shaper;
    if (count == 0 || !shape.layout)
        return;
    struct range bounds = spread(shaper, (struct range){shape.lower, shape.upper}, count, stride);
    bounds = moved(shaper, bounds, offset, offset);
    list->lower = list->has_bounds ? MIN(list->lower, bounds.begin) : bounds.begin;
    list->upper = list->has_bounds ? MAX(list->upper, bounds.end) : bounds.end;
    list->has_bounds = true;
    if (shape.layout->size == 0)
        return;
    if (!copies_join(shape.layout, count, stride)) {
        close_run(list);
        append(list, offset, repeat_again(list, shape.layout, count, stride));
        return;
    }
    int64_t begin = shaper_add(shaper, offset, shape.layout->offset);
    if (begin != list->open_run.end) {
        close_run(list);
        list->open_run.begin = begin;
    }
    list->open_run.end =
        shaper_add(shaper, begin, shaper_multiply(shaper, count, shape.layout->size));
}

static bool evenly_spaced(const struct layout_entry *entries, int64_t count, int64_t *stride)
{
    *stride = 0;
    for (int64_t i = 1; i < count; i++) {
        int64_t step;
        if (entries[i].layout != entries[0].layout ||
            __builtin_sub_overflow(entries[i].offset, entries[i - 1].offset, &step) ||
            (i > 1 && step != *stride))
            return false;
        *stride = step;
    }
    return true;
}

static const struct layout *join(struct shaper *shaper, const struct layout_entry *entries,
                                 int64_t count, int64_t size)
{
    int64_t stride;
    if (evenly_spaced(entries, count, &stride))
        return shift(shaper, repeat(shaper, entries->layout, count, stride), entries->offset);
    struct layout list = {.kind = LAYOUT_LIST, .size = size, .ascending = true, .count = count};
    for (const struct layout_entry *entry = entries; entry < entries + count; entry++) {
        struct range bounds = moved(shaper, entry->layout->bounds, entry->offset, entry->offset);
        list.ascending &=
            entry->layout->ascending && (entry == entries || bounds.begin >= list.bounds.end);
        list.bounds = range_hull(list.bounds, bounds);
        list.runs = shaper_add(shaper, list.runs, entry->layout->runs);
    }
    list.entries = keep(shaper, entries, (size_t)count * sizeof *entries);
    return keep_layout(shaper, list);
}

struct shape shape_list_finish(struct shape_list *list)
{
    close_run(list);
    struct shape shape = {list->has_bounds ? &layout_empty : NULL, list->lower, list->upper};
    if (list->entries) {
        shape.layout = join(list->shaper, (const struct layout_entry *)list->entries->data,
                            list->entries->len, list->size);
        g_array_free(list->entries, true);
    }
    return shape;
}
