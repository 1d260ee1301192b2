#include "mpi/io/plan.h"

#define DECLARE(name) extern const struct strategy strategy_##name;
IO_STRATEGIES(DECLARE)

#define ADDRESS(name) &strategy_##name,
static const struct strategy *const strategies[] = {IO_STRATEGIES(ADDRESS) NULL};

const struct strategy *strategy_chosen(enum io_strategy_choice choice)
{
    return choice == IO_STRATEGY_AUTO ? NULL : strategies[choice - 1];
}

static const struct strategy *find_driver(enum io_library_choice library, const char *type)
{
    for (const struct strategy *const *row = strategies; *row; row++)
        if ((*row)->is_driver && (*row)->library == library &&
            g_strcmp0((*row)->file_system, type) == 0)
            return *row;
    return NULL;
}

const struct strategy *strategy_of_library(enum io_library_choice library, const char *type)
{
    const struct strategy *driver = find_driver(library, type);
    if (!driver)
        driver = find_driver(library, NULL);
    return driver ? driver : strategy_of_library(IO_LIBRARY_ROMIO, type);
}

void plan_clear(struct plan *plan)
{
    g_free(plan->aggregators);
    g_free(plan->domains);
    g_free(plan->groups);
    g_free(plan->proxies);
}

int64_t plan_stripe_size(const struct plan_input *input, int64_t otherwise)
{
    if (input->stripe_size)
        return input->stripe_size;
    return input->hints->striping_unit ? input->hints->striping_unit : otherwise;
}

struct range plan_span(const struct plan_input *input)
{
    struct range span = {0, 0};
    for (int member = 0; member < input->team->size; member++)
        span = range_hull(span, input->footprints[member].span);
    return span;
}

/* With nothing to access through a view that has gaps, ROMIO says that its last byte is 0. */
static struct range announced(const struct footprint *footprint)
{
    if (range_is_empty(footprint->data) && !footprint->contiguous)
        return (struct range){footprint->span.begin, 1};
    return footprint->span;
}

struct range plan_announced_span(const struct plan_input *input)
{
    struct range span = announced(&input->footprints[0]);
    for (int member = 1; member < input->team->size; member++) {
        struct range next = announced(&input->footprints[member]);
        span = (struct range){MIN(span.begin, next.begin), MAX(span.end, next.end)};
    }
    return span;
}

bool plan_is_forced(const struct plan_input *input)
{
    return (input->write ? input->hints->cb_write : input->hints->cb_read) == HINT_ENABLE;
}

bool plan_is_interleaved(const struct plan_input *input)
{
    for (int member = 1; member < input->team->size; member++) {
        struct range mine = announced(&input->footprints[member]);
        if (!range_is_empty(mine) && mine.begin < announced(&input->footprints[member - 1]).end - 1)
            return true;
    }
    return false;
}

void plan_take_aggregators(struct plan *plan, const struct team *team, int count)
{
    plan->aggregators = g_memdup2(team->aggregators, (size_t)count * sizeof(int));
    plan->aggregator_count = count;
}

void plan_add_domain(struct plan *plan, struct range span, int64_t end, int aggregator)
{
    int count = plan->domain_count;
    struct range range = {count ? plan->domains[count - 1].range.end : span.begin,
                          MIN(end, span.end)};
    if (range_is_empty(range))
        return;
    if ((count & (count - 1)) == 0)
        plan->domains = g_renew(struct io_domain, plan->domains, MAX(2 * count, 1));
    plan->domains[plan->domain_count++] = (struct io_domain){range, aggregator};
}

bool plan_generic(const struct plan_input *input, int64_t unit, struct plan *plan)
{
    if (!plan_is_forced(input) && !plan_is_interleaved(input))
        return false;
    int count = input->team->aggregator_count;
    struct range span = plan_announced_span(input);
    int64_t size = MAX(divide_up(range_length(span), count), input->hints->min_fdomain_size);
    size = MIN(size, range_length(span) + unit);
    int64_t boundary = span.begin;
    for (int i = 0; i < count - 1 && boundary < span.end + unit; i++) {
        boundary += size;
        plan_add_domain(plan, span, unit ? (boundary + unit / 2) / unit * unit : boundary, i);
    }
    plan_add_domain(plan, span, span.end, count - 1);
    plan_take_aggregators(plan, input->team, count);
    plan->window = input->hints->cb_buffer_size;
    plan->lockstep = true;
    return true;
}
