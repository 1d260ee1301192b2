#include "mpi/io/striping.h"

#include "base/units.h"

#include <inttypes.h>

/* INT_MAX stands for all targets. */
static int64_t as_written(int64_t count)
{
    return count == INT_MAX ? -1 : count;
}

struct storage_open striping_wanted(const struct hints *hints)
{
    bool overstripe = hints->overstriping_factor != 0;
    int64_t count = overstripe ? hints->overstriping_factor : hints->striping_factor;
    return (struct storage_open){.stripe_size = hints->striping_unit,
                                 .stripe_count = (int)as_written(count),
                                 .overstripe = overstripe};
}

/* Why no hint could choose this file's layout, even if it were new; or NULL. */
static const char *why_fixed(const struct storage_file *file)
{
    if (storage_layout(file)->stripe_size == 0)
        return "the file system does not stripe files";
    return storage_most_stripes(file) == 0 ? "the file system lays out all files alike" : NULL;
}

static bool was_refused(const struct file_shared *shared)
{
    return shared->is_new &&
           !storage_takes_stripe_size(shared->storage, shared->hints.striping_unit);
}

/* NULL if the file has that many. */
static char *why_other_count(const struct file_shared *shared, int64_t wanted)
{
    const struct storage_file *file = shared->storage;
    const struct storage_layout *layout = storage_layout(file);
    int count = layout->stripe_count, most = storage_most_stripes(file);
    bool has_all = layout->stripe_size > 0 && (most == 0 || count == most);
    if (wanted == count || (wanted == INT_MAX && has_all))
        return NULL;
    if (why_fixed(file))
        return g_strdup(why_fixed(file));
    if (was_refused(shared))
        return g_strdup("Lustre refuses it together with that striping_unit");
    if (wanted > most && has_all)
        return g_strdup_printf("the file system has only %d target%s, so the stripe count is %d",
                               most, most == 1 ? "" : "s", most);
    if (shared->is_new)
        return g_strdup_printf("a file can have only %d stripes", count);
    return g_strdup_printf("the file exists already, with a stripe count of %d", count);
}

static char *why_other_size(const struct file_shared *shared, int64_t wanted)
{
    const struct storage_file *file = shared->storage;
    int64_t size = storage_layout(file)->stripe_size;
    if (wanted == size)
        return NULL;
    if (why_fixed(file))
        return g_strdup(why_fixed(file));
    if (was_refused(shared))
        return g_strdup("Lustre takes only multiples of 64 KiB, below 4 GiB");
    return g_strdup_printf("the file exists already, with stripes of %s",
                           units_format((double)size, UNIT_SIZE).text);
}

/* Takes over the reason, which is NULL if the hint is followed. */
static void report(const char *key, int64_t value, char *reason)
{
    g_autofree char *text = g_strdup_printf("%" PRId64, value);
    if (reason)
        hints_report_ignored(key, text, reason);
    g_free(reason);
}

void striping_adopt_layout(struct file_shared *shared)
{
    const struct storage_layout *layout = storage_layout(shared->storage);
    struct hints *hints = &shared->hints;
    int64_t count =
        hints->overstriping_factor ? hints->overstriping_factor : hints->striping_factor;
    if (count)
        report(hints->overstriping_factor ? "overstriping_factor" : "striping_factor",
               as_written(count), why_other_count(shared, count));
    if (hints->striping_factor && hints->striping_factor != count)
        report("striping_factor", as_written(hints->striping_factor),
               g_strdup("overstriping_factor replaces it"));
    const struct strategy *rules = file_rules(shared);
    bool adopts = layout->stripe_size && g_strcmp0(rules->file_system, "lustre") == 0;
    /* Other drivers may still align their domains to striping_unit. */
    if (hints->striping_unit &&
        (adopts || was_refused(shared) || !g_strv_contains(rules->hints.obeyed, "striping_unit")))
        report("striping_unit", hints->striping_unit, why_other_size(shared, hints->striping_unit));
    if (!adopts)
        return;
    hints->striping_unit = layout->stripe_size;
    hints->striping_factor = layout->stripe_count;
}
