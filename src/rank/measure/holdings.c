#include "rank/measure/holdings.h"

enum { MOST_RANGES = 1024, BETWEEN_BLOCKS = 64 };

static struct range *range_at(const struct holdings *holdings, unsigned index)
{
    return &g_array_index(holdings->ranges, struct range, index);
}

static unsigned range_count(const struct holdings *holdings)
{
    return holdings->ranges ? holdings->ranges->len : 0;
}

static unsigned first_ending_after(const struct holdings *holdings, int64_t address)
{
    unsigned low = 0, high = range_count(holdings);
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (range_at(holdings, middle)->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Takes out the ranges that overlap `range`, and returns their hull. */
static struct range take_out(struct holdings *holdings, struct range range)
{
    struct range hull = {0};
    unsigned index = first_ending_after(holdings, range.begin);
    while (index < range_count(holdings) && range_overlaps(*range_at(holdings, index), range)) {
        hull = range_hull(hull, *range_at(holdings, index));
        holdings->bytes -= range_length(*range_at(holdings, index));
        g_array_remove_index(holdings->ranges, index);
    }
    return hull;
}

static void put_in(struct holdings *holdings, struct range range)
{
    if (range_length(range) < HOLDINGS_LEAST_BLOCK || range_count(holdings) == MOST_RANGES)
        return;
    if (!holdings->ranges)
        holdings->ranges = g_array_new(false, false, sizeof range);
    g_array_insert_val(holdings->ranges, first_ending_after(holdings, range.begin), range);
    holdings->bytes += range_length(range);
}

static void merge(struct holdings *holdings, struct range range)
{
    put_in(holdings, range_hull(range, take_out(holdings, range)));
}

void holdings_add(struct holdings *holdings, struct range block)
{
    struct range *run = &holdings->run;
    if (range_length(block) >= HOLDINGS_LEAST_BLOCK) {
        merge(holdings, block);
        return;
    }
    bool continues = block.begin >= run->begin && block.begin <= run->end + BETWEEN_BLOCKS;
    int64_t pages = range_length(*run) / HOLDINGS_LEAST_BLOCK;
    *run = continues ? range_hull(*run, block) : block;
    if (range_length(*run) / HOLDINGS_LEAST_BLOCK > pages)
        merge(holdings, *run);
}

void holdings_remove(struct holdings *holdings, struct range block)
{
    struct range hull = take_out(holdings, block);
    put_in(holdings, (struct range){hull.begin, MIN(block.begin, hull.end)});
    put_in(holdings, (struct range){block.end, hull.end});
}

/* Real loads, since a processor drops prefetches that come in bulk. Only the first instruction can
 * fault. */
__attribute__((naked, noinline)) static void load_lines(G_GNUC_UNUSED int64_t at,
                                                        G_GNUC_UNUSED int64_t end)
{
    __asm__("1: movzbl (%rdi), %eax\n"
            "add $64, %rdi\n"
            "cmp %rsi, %rdi\n"
            "jl 1b\n"
            "ret");
}

/* The loop goes on with one last line, which is its own. */
bool holdings_take_fault(ucontext_t *context)
{
    enum { LANDING_PAD = 4 }; /* that a compiler may put first */
    greg_t *registers = context->uc_mcontext.gregs;
    if ((uintptr_t)registers[REG_RIP] - (uintptr_t)load_lines > LANDING_PAD)
        return false;
    registers[REG_RDI] = registers[REG_RSI] = registers[REG_RIP];
    return true;
}

static int64_t warm(struct range range, int64_t most)
{
    if (range_is_empty(range) || range_length(range) > most)
        return 0;
    load_lines(range.begin, range.end);
    return range_length(range);
}

int64_t holdings_warm(const struct holdings *holdings, int64_t most)
{
    int64_t warmed = 0;
    for (unsigned i = 0; most >= HOLDINGS_LEAST_BLOCK && i < range_count(holdings); i++)
        warmed += warm(*range_at(holdings, i), most - warmed);
    return warmed + warm(holdings->run, MIN(most - warmed, HOLDINGS_LEAST_BLOCK));
}
