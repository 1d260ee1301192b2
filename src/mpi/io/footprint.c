#include "mpi/io/footprint.h"

#include "mpi/datatype/walk.h"

static struct range leaf_at(const struct datatype *type, int64_t position)
{
    const struct layout *layout = type->layout;
    int64_t within = position % type->size;
    while (layout->kind != LAYOUT_RUN) {
        if (layout->kind == LAYOUT_REPEAT) {
            layout = layout->child;
            within %= layout->size;
        } else {
            const struct layout_entry *entry = layout_entry_at(layout, within);
            layout = entry->layout;
            within -= entry->size_before;
        }
    }
    return (struct range){position - within, position - within + layout->size};
}

static bool run_goes_on_at(const struct datatype *type, int64_t position)
{
    return position % type->size != 0 &&
           datatype_offset_of(type, position) == datatype_offset_of(type, position - 1) + 1;
}

struct range type_run_at(const struct datatype *type, int64_t position)
{
    if (type_is_contiguous(type))
        return (struct range){0, INT64_MAX};
    struct range run = leaf_at(type, position);
    while (run_goes_on_at(type, run.begin))
        run.begin = leaf_at(type, run.begin - 1).begin;
    while (run_goes_on_at(type, run.end))
        run.end = leaf_at(type, run.end).end;
    return run;
}

static bool widen_span(struct strided runs, void *context)
{
    struct range *span = context;
    int64_t last = runs.offset + (runs.count - 1) * runs.stride;
    *span = range_hull(
        *span, (struct range){MIN(runs.offset, last), MAX(runs.offset, last) + runs.length});
    return true;
}

struct footprint footprint_make(const struct datatype *type, int64_t displacement,
                                struct range data)
{
    struct footprint footprint = {.type = type,
                                  .displacement = displacement,
                                  .data = data,
                                  .contiguous = type->size == 0 || type_is_contiguous(type),
                                  .ordered = true,
                                  .periodic = type->layout->ascending &&
                                              type->extent >= range_length(type->true_bounds)};
    int64_t first = footprint_offset_of(&footprint, data.begin);
    footprint.span = (struct range){first, first};
    if (range_is_empty(data))
        return footprint;
    bool in_one_copy = data.begin / type->size == (data.end - 1) / type->size;
    footprint.ordered = footprint.periodic || (type->layout->ascending && in_one_copy);
    if (footprint.ordered)
        footprint.span.end = footprint_offset_of(&footprint, data.end - 1) + 1;
    else
        footprint_walk(&footprint, data, widen_span, &footprint.span);
    return footprint;
}

static int64_t bisect_position(const struct footprint *footprint, int64_t offset)
{
    struct range left = footprint->data;
    while (!range_is_empty(left)) {
        int64_t middle = left.begin + range_length(left) / 2;
        if (footprint_offset_of(footprint, middle) < offset)
            left.begin = middle + 1;
        else
            left.end = middle;
    }
    return left.begin;
}

int64_t footprint_position_of(const struct footprint *footprint, int64_t offset)
{
    if (offset <= footprint->span.begin)
        return footprint->data.begin;
    if (offset >= footprint->span.end)
        return footprint->data.end;
    if (footprint->contiguous)
        return offset - footprint->displacement;
    if (footprint->periodic)
        return datatype_position_of(footprint->type, offset - footprint->displacement);
    return bisect_position(footprint, offset);
}

struct displaced_visit {
    int64_t displacement;
    bool (*visit)(struct strided runs, void *context);
    void *context;
};

static bool visit_displaced(struct strided runs, void *context)
{
    const struct displaced_visit *displaced = context;
    runs.offset += displaced->displacement;
    return displaced->visit(runs, displaced->context);
}

bool footprint_walk(const struct footprint *footprint, struct range data,
                    bool (*visit)(struct strided runs, void *context), void *context)
{
    int64_t bytes = range_length(data);
    if (bytes == 0)
        return true;
    if (footprint->contiguous)
        return visit((struct strided){footprint->displacement + data.begin, bytes, bytes, 1},
                     context);
    struct displaced_visit displaced = {footprint->displacement, visit, context};
    return datatype_walk(footprint->type, data, visit_displaced, &displaced);
}

struct piece_count {
    int64_t pieces, end;
};

static bool count_pieces(struct strided runs, void *context)
{
    struct piece_count *count = context;
    count->pieces += (runs.stride == runs.length ? 1 : runs.count) - (runs.offset == count->end);
    count->end = runs.offset + (runs.count - 1) * runs.stride + runs.length;
    return true;
}

int64_t footprint_pieces(const struct footprint *footprint, struct range data)
{
    struct piece_count count = {0, -1};
    footprint_walk(footprint, data, count_pieces, &count);
    return count.pieces;
}
