#include "mpi/io/schedule.h"

#include "mpi/io/heap.h"

/* What is swept from its start to its end: a domain, all of a cyclic plan, or all that one
 * aggregator has if windows count data. */
struct lane {
    struct range span;   /* of what is requested in it */
    struct heap cursors; /* the offset and position of each member's next byte in it */
    int64_t next_round;
};

struct schedule {
    const struct plan *plan;
    const struct footprint *footprints;
    struct lane *lanes;
    int lane_count;
    struct heap due; /* the lanes, by their next round */
    struct io_aggregator_load *loads;
    int64_t *busy_until; /* the first round in which each aggregator is free */
    GArray *lists, *windows, *shares;
};

struct cell {
    int lane, aggregator;
    int64_t end;
};

static struct cell cell_at(const struct plan *plan, int member, int64_t offset)
{
    if (plan->groups)
        return (struct cell){plan->groups[member], plan->groups[member], INT64_MAX};
    if (plan->cycle) {
        int64_t number = offset / plan->cycle;
        return (struct cell){0, (int)(number % plan->aggregator_count), (number + 1) * plan->cycle};
    }
    int low = 0, high = plan->domain_count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (plan->domains[middle].range.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    g_assert(low == high &&
             range_contains(plan->domains[low].range, (struct range){offset, offset + 1}));
    struct io_domain domain = plan->domains[low];
    return (struct cell){plan->window_is_data ? domain.aggregator : low, domain.aggregator,
                         domain.range.end};
}

/* A member has a cursor for each of the lane's domains. */
static int64_t cursor_end(const struct plan *plan, const struct lane *lane,
                          const struct heap_item *cursor)
{
    return plan->window_is_data ? cell_at(plan, cursor->id, cursor->key).end : lane->span.end;
}

static int party_of(const struct plan *plan, int member)
{
    return plan->proxies ? plan->proxies[member] : member;
}

/* `list_of` remembers, for each aggregator, 1 + the index of its latest list. */
static void add_to_list(GArray *lists, unsigned *list_of, struct piece_list more)
{
    unsigned *number = &list_of[more.aggregator];
    struct piece_list *list =
        *number ? &g_array_index(lists, struct piece_list, *number - 1) : NULL;
    if (list && list->party == more.party) {
        list->pieces += more.pieces;
    } else {
        g_array_append_val(lists, more);
        *number = lists->len;
    }
}

/* Cuts a member's data at the plan's boundaries, and puts it into the lanes that it touches. */
static void survey_member(struct schedule *schedule, int member, unsigned *list_of)
{
    const struct footprint *footprint = &schedule->footprints[member];
    struct range data = {.end = footprint->data.begin};
    while (data.end < footprint->data.end) {
        int64_t offset = footprint_offset_of(footprint, data.end);
        struct cell cell = cell_at(schedule->plan, member, offset);
        data = (struct range){data.end, footprint_position_of(footprint, cell.end)};
        struct range span = {offset, footprint_offset_of(footprint, data.end - 1) + 1};
        int64_t pieces = footprint_pieces(footprint, data);

        struct lane *lane = &schedule->lanes[cell.lane];
        lane->span = range_hull(lane->span, span);
        if (!schedule->plan->cycle || data.begin == footprint->data.begin)
            heap_push(&lane->cursors, (struct heap_item){offset, data.begin, member});

        struct io_aggregator_load *load = &schedule->loads[cell.aggregator];
        load->span = range_hull(load->span, span);
        load->bytes += range_length(data);
        load->pieces += pieces;
        add_to_list(schedule->lists, list_of,
                    (struct piece_list){party_of(schedule->plan, member), cell.aggregator, pieces});
    }
}

static void survey(struct schedule *schedule, int members)
{
    struct heap by_party = {0};
    for (int member = 0; member < members; member++)
        heap_push(&by_party,
                  (struct heap_item){.key = party_of(schedule->plan, member), .id = member});
    g_autofree unsigned *list_of = g_new0(unsigned, schedule->plan->aggregator_count);
    for (; by_party.count; heap_drop_first(&by_party))
        survey_member(schedule, by_party.items[0].id, list_of);
    g_free(by_party.items);
}

/* The round that takes the lane's next byte. */
static int64_t round_of(const struct plan *plan, const struct lane *lane)
{
    int64_t offset = lane->cursors.items[0].key;
    if (plan->cycle)
        return (offset / plan->cycle - lane->span.begin / plan->cycle) / plan->aggregator_count;
    if (plan->window_is_data)
        return lane->next_round;
    return MAX((offset - lane->span.begin) / plan->window, lane->next_round);
}

struct schedule *schedule_new(const struct plan *plan, const struct footprint *footprints,
                              int members)
{
    struct schedule *schedule = g_new(struct schedule, 1);
    int lane_count = plan->cycle            ? 1
                     : plan->window_is_data ? plan->aggregator_count
                                            : plan->domain_count;
    *schedule =
        (struct schedule){.plan = plan,
                          .footprints = footprints,
                          .lanes = g_new0(struct lane, lane_count),
                          .lane_count = lane_count,
                          .loads = g_new0(struct io_aggregator_load, plan->aggregator_count),
                          .busy_until = g_new0(int64_t, plan->aggregator_count),
                          .lists = g_array_new(false, false, sizeof(struct piece_list)),
                          .windows = g_array_new(false, false, sizeof(struct window_plan)),
                          .shares = g_array_new(false, false, sizeof(struct share))};
    for (int i = 0; i < plan->aggregator_count; i++)
        schedule->loads[i].rank = plan->aggregators[i];
    survey(schedule, members);
    for (int i = 0; i < lane_count; i++)
        if (schedule->lanes[i].cursors.count)
            heap_push(&schedule->due, (struct heap_item){.id = i});
    return schedule;
}

void schedule_free(struct schedule *schedule)
{
    for (int i = 0; i < schedule->lane_count; i++)
        g_free(schedule->lanes[i].cursors.items);
    g_free(schedule->lanes);
    g_free(schedule->due.items);
    g_free(schedule->loads);
    g_free(schedule->busy_until);
    g_array_unref(schedule->lists);
    g_array_unref(schedule->windows);
    g_array_unref(schedule->shares);
    g_free(schedule);
}

const struct io_aggregator_load *schedule_loads(const struct schedule *schedule)
{
    return schedule->loads;
}

const GArray *schedule_lists(const struct schedule *schedule)
{
    return schedule->lists;
}

/* What the cursors from `at` down have left below `end`. */
static int64_t bytes_below(const struct schedule *schedule, const struct lane *lane, int at,
                           int64_t end)
{
    if (at >= lane->cursors.count || lane->cursors.items[at].key >= end)
        return 0;
    const struct heap_item *cursor = &lane->cursors.items[at];
    int64_t limit = cursor_end(schedule->plan, lane, cursor);
    return footprint_position_of(&schedule->footprints[cursor->id], MIN(end, limit)) -
           cursor->value + bytes_below(schedule, lane, 2 * at + 1, end) +
           bytes_below(schedule, lane, 2 * at + 2, end);
}

/* The first end that gives a window its fill of requested bytes. */
static int64_t end_by_data(const struct schedule *schedule, const struct lane *lane, int64_t begin)
{
    int64_t wanted = schedule->plan->window, low = begin + 1, high = lane->span.end;
    int64_t if_dense = begin + wanted;
    for (int step = 0; low < high; step++) {
        int64_t guess = if_dense - step;
        int64_t middle = step < 2 && low <= guess && guess < high ? guess : low + (high - low) / 2;
        if (bytes_below(schedule, lane, 0, middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct range next_range(const struct schedule *schedule, const struct lane *lane,
                               struct cell cell)
{
    const struct plan *plan = schedule->plan;
    int64_t offset = lane->cursors.items[0].key;
    if (plan->cycle)
        return (struct range){offset, MIN(cell.end, schedule->loads[cell.aggregator].span.end)};
    if (plan->window_is_data)
        return (struct range){offset, end_by_data(schedule, lane, offset)};
    int64_t begin = offset - (offset - lane->span.begin) % plan->window;
    return (struct range){begin, MIN(begin + plan->window, lane->span.end)};
}

static inline uint64_t scramble(int64_t offset)
{
    uint64_t bits = (uint64_t)offset * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 29;
}

/* Where pieces abut, one's end cancels the next one's start in the sum of their scrambled edges.
 * So the sum tells whether they tile a range, with no need to sort them. */
struct tally {
    int64_t pieces, end;
    uint64_t edges;
};

static bool tally_runs(struct strided runs, void *context)
{
    struct tally *tally = context;
    if (runs.stride == runs.length)
        runs = (struct strided){runs.offset, runs.length * runs.count, 0, 1};
    tally->pieces += runs.count - (runs.offset == tally->end);
    tally->end = runs.offset + (runs.count - 1) * runs.stride + runs.length;
    uint64_t edges = 0;
    for (int64_t i = 0, offset = runs.offset; i < runs.count; i++, offset += runs.stride)
        edges += scramble(offset + runs.length) - scramble(offset);
    tally->edges += edges;
    return true;
}

static bool append_runs(struct strided runs, void *context)
{
    for (int64_t i = 0, offset = runs.offset; i < runs.count; i++, offset += runs.stride)
        g_array_append_vals(context, &(struct range){offset, offset + runs.length}, 1);
    return true;
}

GArray *schedule_runs(const struct footprint *footprints, const struct share *shares, int count)
{
    GArray *runs = g_array_new(false, false, sizeof(struct range));
    for (int i = 0; i < count; i++)
        footprint_walk(&footprints[shares[i].member], shares[i].data, append_runs, runs);
    g_array_sort(runs, range_compare_begins);
    struct range *all = (struct range *)runs->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < runs->len; i++)
        if (kept && all[i].begin <= all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    return g_array_set_size(runs, kept);
}

static int compare_shares(const void *a, const void *b)
{
    const struct share *first = a, *second = b;
    if (first->party != second->party)
        return first->party - second->party;
    return first->member != second->member ? first->member - second->member
                                           : range_compare_begins(&first->data, &second->data);
}

static void judge_cover(const struct schedule *schedule, struct window_plan *window, uint64_t edges)
{
    struct range range = window->range;
    struct share *shares = &g_array_index(schedule->shares, struct share, window->first_share);
    window->tiled = window->bytes == range_length(range) &&
                    edges == scramble(range.end) - scramble(range.begin);
    window->has_holes = !window->tiled;
    if (!window->tiled && window->bytes > range_length(range)) {
        g_autoptr(GArray) runs = schedule_runs(schedule->footprints, shares, window->share_count);
        window->has_holes = !range_contains(g_array_index(runs, struct range, 0), range);
    }
    if (schedule->plan->proxies || !window->tiled)
        qsort(shares, (size_t)window->share_count, sizeof *shares, compare_shares);
}

static void take_window(struct schedule *schedule, struct lane *lane, struct cell cell)
{
    struct window_plan window = {.aggregator = cell.aggregator,
                                 .range = next_range(schedule, lane, cell),
                                 .first_share = (int)schedule->shares->len};
    struct heap *cursors = &lane->cursors;
    uint64_t edges = 0;
    while (cursors->count && cursors->items[0].key < window.range.end) {
        int member = cursors->items[0].id;
        const struct footprint *footprint = &schedule->footprints[member];
        int64_t limit = cursor_end(schedule->plan, lane, &cursors->items[0]);
        struct range data = {cursors->items[0].value,
                             footprint_position_of(footprint, MIN(window.range.end, limit))};
        struct tally tally = {.end = -1};
        footprint_walk(footprint, data, tally_runs, &tally);
        struct share share = {member, party_of(schedule->plan, member), data, tally.pieces};
        g_array_append_val(schedule->shares, share);
        window.share_count++;
        window.bytes += range_length(data);
        window.pieces += tally.pieces;
        edges += tally.edges;

        int64_t next =
            data.end < footprint->data.end ? footprint_offset_of(footprint, data.end) : INT64_MAX;
        if (next < limit)
            heap_replace_first(cursors, (struct heap_item){next, data.end, member});
        else
            heap_drop_first(cursors);
    }
    judge_cover(schedule, &window, edges);
    g_array_append_val(schedule->windows, window);
}

/* Takes the next window of the lane that is due first, unless its aggregator has one already. */
static void serve_first_lane(struct schedule *schedule)
{
    struct heap_item due = schedule->due.items[0];
    struct lane *lane = &schedule->lanes[due.id];
    struct cell cell =
        cell_at(schedule->plan, lane->cursors.items[0].id, lane->cursors.items[0].key);
    if (schedule->busy_until[cell.aggregator] <= due.key)
        take_window(schedule, lane, cell);
    lane->next_round = schedule->busy_until[cell.aggregator] = due.key + 1;
    if (lane->cursors.count)
        heap_replace_first(&schedule->due,
                           (struct heap_item){.key = round_of(schedule->plan, lane), .id = due.id});
    else
        heap_drop_first(&schedule->due);
}

bool schedule_next(struct schedule *schedule, struct round_plan *round)
{
    if (!schedule->due.count)
        return false;
    int64_t index = schedule->due.items[0].key;
    g_array_set_size(schedule->windows, 0);
    g_array_set_size(schedule->shares, 0);
    while (schedule->due.count && schedule->due.items[0].key == index)
        serve_first_lane(schedule);
    *round = (struct round_plan){
        index, (struct window_plan *)schedule->windows->data, (int)schedule->windows->len,
        (struct share *)schedule->shares->data, (int)schedule->shares->len};
    return true;
}
