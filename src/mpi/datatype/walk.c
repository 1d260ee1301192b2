#include "mpi/datatype/walk.h"

struct walker {
    bool (*visit)(struct strided runs, void *context);
    void *context;
};

static bool walk(const struct walker *walker, const struct layout *layout, int64_t base,
                 struct range data);

const struct layout_entry *layout_entry_at(const struct layout *list, int64_t position)
{
    int64_t low = 0, high = position ? list->count : 1;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        if (list->entries[middle].size_before <= position)
            low = middle;
        else
            high = middle;
    }
    return &list->entries[low];
}

static bool walk_copies(const struct walker *walker, const struct layout *child, int64_t base,
                        int64_t stride, struct range data)
{
    int64_t size = child->size, left = data.end - data.begin;
    if (data.begin > 0) {
        int64_t skipped = data.begin % size, head = MIN(size - skipped, left);
        base += data.begin / size * stride;
        if (skipped > 0) {
            if (!walk(walker, child, base, (struct range){skipped, skipped + head}))
                return false;
            base += stride;
            left -= head;
        }
    }
    if (child->kind == LAYOUT_RUN && left >= size) {
        int64_t whole = left / size;
        if (!walker->visit((struct strided){base + child->offset, size, stride, whole},
                           walker->context))
            return false;
        base += whole * stride;
        left -= whole * size;
    }
    for (; left > 0; left -= size, base += stride)
        if (!walk(walker, child, base, (struct range){0, MIN(left, size)}))
            return false;
    return true;
}

static bool walk(const struct walker *walker, const struct layout *layout, int64_t base,
                 struct range data)
{
    base += layout->offset;
    if (layout->kind == LAYOUT_RUN) {
        int64_t length = data.end - data.begin;
        return walker->visit((struct strided){base + data.begin, length, length, 1},
                             walker->context);
    }
    if (layout->kind == LAYOUT_REPEAT)
        return walk_copies(walker, layout->child, base, layout->stride, data);
    for (const struct layout_entry *entry = layout_entry_at(layout, data.begin);
         data.begin < data.end; entry++) {
        int64_t before = entry->size_before, end = MIN(data.end, before + entry->layout->size);
        if (!walk(walker, entry->layout, base + entry->offset,
                  (struct range){data.begin - before, end - before}))
            return false;
        data.begin = end;
    }
    return true;
}

bool datatype_walk(const struct datatype *type, struct range data,
                   bool (*visit)(struct strided runs, void *context), void *context)
{
    const struct layout *layout = type->layout;
    struct walker walker = {visit, context};
    if (range_is_empty(data) || type->size == 0)
        return true;
    if (type->dense)
        return walk(&walker, layout, 0, data);
    if (layout->kind == LAYOUT_REPEAT && layout->count * layout->stride == type->extent)
        return walk_copies(&walker, layout->child, layout->offset, layout->stride, data);
    return walk_copies(&walker, layout, 0, type->extent, data);
}

int64_t datatype_offset_of(const struct datatype *type, int64_t position)
{
    if (type->dense)
        return type->true_bounds.begin + position;
    const struct layout *layout = type->layout;
    int64_t offset = position / type->size * type->extent + layout->offset;
    position %= type->size;
    while (layout->kind != LAYOUT_RUN) {
        if (layout->kind == LAYOUT_REPEAT) {
            offset += position / layout->child->size * layout->stride;
            position %= layout->child->size;
            layout = layout->child;
        } else {
            const struct layout_entry *entry = layout_entry_at(layout, position);
            offset += entry->offset;
            position -= entry->size_before;
            layout = entry->layout;
        }
        offset += layout->offset;
    }
    return offset + position;
}

static int64_t bytes_below(const struct layout *layout, int64_t offset);

static int64_t bytes_below_in_copies(const struct layout *child, int64_t stride, int64_t offset)
{
    int64_t past = offset - child->bounds.end;
    int64_t whole = past < 0 || stride <= 0 ? 0 : past / stride + 1;
    return whole * child->size + bytes_below(child, offset - whole * stride);
}

static int64_t bytes_below(const struct layout *layout, int64_t offset)
{
    if (offset <= layout->bounds.begin)
        return 0;
    if (offset >= layout->bounds.end)
        return layout->size;
    offset -= layout->offset;
    if (layout->kind == LAYOUT_RUN)
        return offset;
    if (layout->kind == LAYOUT_REPEAT)
        return bytes_below_in_copies(layout->child, layout->stride, offset);
    int64_t low = 0, high = layout->count;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        const struct layout_entry *entry = &layout->entries[middle];
        if (entry->offset + entry->layout->bounds.begin <= offset)
            low = middle;
        else
            high = middle;
    }
    const struct layout_entry *entry = &layout->entries[low];
    return entry->size_before + bytes_below(entry->layout, offset - entry->offset);
}

int64_t datatype_position_of(const struct datatype *type, int64_t offset)
{
    if (type->dense)
        return type->size ? MAX(offset - type->true_bounds.begin, 0) : 0;
    return bytes_below_in_copies(type->layout, type->extent, offset);
}
