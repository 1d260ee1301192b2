#include "mpi/io/driver.h"

#include "base/message.h"
#include "mpi/io/lock_mode.h"
#include "mpi/io/striping.h"

#include <inttypes.h>

/* Cray's variable goes with the hints of the system, so that a trace keeps it too. */
struct info *driver_system_hints(void)
{
    struct info *hints = host_system_hints();
    g_autofree char *text = g_strdup(g_getenv(HINTS_VARIABLE));
    if (text)
        info_set(hints, HINTS_VARIABLE, g_strdelimit(text, "\r\n", ' '));
    return hints;
}

static void lay_over(struct info *merged, const struct info *info)
{
    for (int i = 0; i < info_count(info); i++)
        if (!g_str_equal(info_key(info, i), HINTS_VARIABLE))
            info_set(merged, info_key(info, i), info_get(info, info_key(info, i)));
}

static void lay_variable_over(struct info *merged, struct hint_sources sources, bool reporting)
{
    const char *text = info_get(sources.system, HINTS_VARIABLE);
    g_autoptr(GError) error = NULL;
    struct info *hints = hints_of_variable(text ? text : "", sources.name, &error);
    if (!hints)
        message_fatal("%s", error->message);
    for (int i = 0; reporting && i < info_count(hints); i++) {
        const char *key = info_key(hints, i), *earlier = info_get(merged, key);
        if (earlier && !g_str_equal(earlier, info_get(hints, key)))
            hints_report_ignored(key, earlier, HINTS_VARIABLE " replaces it");
    }
    lay_over(merged, hints);
    info_free(hints);
}

static void apply_sources(struct hints *hints, struct hint_sources sources,
                          const struct hint_rules *rules)
{
    struct info *merged = info_new();
    lay_over(merged, sources.system);
    lay_over(merged, sources.program);
    lay_variable_over(merged, sources, rules != NULL);
    hints_apply(hints, merged, (struct hint_occasion){true, rules != NULL, rules});
    info_free(merged);
}

struct hints driver_wanted_hints(struct hint_sources sources)
{
    struct hints hints = hints_default;
    apply_sources(&hints, sources, NULL);
    return hints;
}

static void choose_strategy(struct file_shared *shared, const char *type)
{
    shared->driver = strategy_of_library(mpi.settings->io_library, type);
    shared->strategy = strategy_chosen(mpi.settings->io_strategy);
    if (!shared->strategy) {
        shared->strategy = shared->driver;
        shared->locks_calls = g_str_equal(type, "nfs");
    }
}

/* The file's own type is not known yet, but only Lustre can overstripe. */
struct storage_open driver_wanted_layout(struct hints wanted, const char *prefix)
{
    struct file_shared on_lustre = {0};
    choose_strategy(&on_lustre, prefix ? prefix : "lustre");
    if (!g_strv_contains(file_rules(&on_lustre)->hints.obeyed, "overstriping_factor"))
        wanted.overstriping_factor = 0;
    return striping_wanted(&wanted);
}

static void list_aggregators(struct file_shared *shared)
{
    const struct node_map *nodes = shared->team.nodes;
    g_autofree const char **names = g_new(const char *, nodes->node_count);
    for (int node = 0; node < nodes->node_count; node++)
        names[node] =
            rank_host(shared->members[nodes->members[nodes->starts[node]]]->process->rank)->name;
    team_choose_aggregators(&shared->team, shared->hints.cb_config_list, names);
}

static void cut_list(struct team *team, struct hints *hints)
{
    if (hints->cb_nodes)
        team->aggregator_count = (int)MIN(team->aggregator_count, hints->cb_nodes);
    hints->cb_nodes = team->aggregator_count;
}

static void form_team(struct file_shared *shared)
{
    struct team *team = &shared->team;
    struct hints *hints = &shared->hints;
    list_aggregators(shared);
    if (team->aggregator_count < hints->cb_nodes && team->aggregator_count < team->size) {
        g_autofree char *value = g_strdup_printf("%" PRId64, hints->cb_nodes);
        hints_report_ignored("cb_nodes", value, "cb_config_list allows fewer aggregators");
    }
    if (file_rules(shared)->choose_aggregators)
        file_rules(shared)->choose_aggregators(team, hints,
                                               storage_layout(shared->storage)->stripe_count);
    else
        cut_list(team, hints);
    for (int member = 0; member < team->size; member++)
        shared->members[member]->is_open = !hints->no_indep_rw || member == 0;
    for (int i = 0; i < team->aggregator_count; i++)
        shared->members[team->aggregators[i]]->is_open = true;
}

void driver_choose(struct file_shared *shared, const char *type, struct hint_sources sources)
{
    choose_strategy(shared, type);
    const struct strategy *rules = file_rules(shared);
    shared->hints = hints_default;
    if (rules->set_defaults)
        rules->set_defaults(&shared->hints);
    apply_sources(&shared->hints, sources, &rules->hints);
    form_team(shared);
    striping_adopt_layout(shared);
    lock_mode_check(shared);
}
