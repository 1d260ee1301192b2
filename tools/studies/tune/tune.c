/* `farside tune`: finds the MPI-IO hints under which a program or trace gets its data to storage
 * soonest. */
#include "base/output.h"
#include "base/units.h"
#include "cli/command.h"
#include "studies/study/point.h"
#include "studies/study/warnings.h"
#include "studies/tune/search.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_BUDGET = 40, MOST_ATTEMPTS = 3 };

static const struct point *run_baseline(struct study *study, GPtrArray *points, GError **error)
{
    struct point *point = search_point(study, (char *[]){NULL}, NULL, error);
    if (!point)
        return NULL;
    g_ptr_array_add(points, point);
    if (!study_run(study, points, error))
        return NULL;
    study_pass_on_warnings(&point, 1);
    if (point->failure)
        error_set(error, "the command fails as it is: %s", point->failure);
    else if (isinf(point->durable_seconds))
        error_set(error, "the command's data never reaches storage: %s",
                  json_object_get_string_member(point->summary, "durable_error"));
    else
        return point;
    return NULL;
}

static bool keep_present_hints(const struct search *search, double before, const char *path,
                               GError **error)
{
    printf("None of %u runs beat the command as it is, whose data is durable after %s.\n",
           search->points->len, units_format(before, UNIT_TIME).text);
    const char *present = g_getenv("ROMIO_HINTS");
    g_autofree char *hints = NULL;
    if (present && *present && !g_file_get_contents(present, &hints, NULL, error))
        return false;
    return output_write(
        path, hints ? hints : "# The defaults are the best that farside tune found.\n", error);
}

static void print_gain(const struct search *search, const struct point *before)
{
    const struct point *after = search->best_point;
    printf("The best of %u runs takes %s in place of %s: %.2f times as fast.\n",
           search->points->len, units_format(after->durable_seconds, UNIT_TIME).text,
           units_format(before->durable_seconds, UNIT_TIME).text,
           before->durable_seconds / after->durable_seconds);
    if (point_ends_before_durable(before) || point_ends_before_durable(after))
        printf("That is until its data is on the storage targets. The program ends after %s in "
               "place of %s.\n",
               units_format(after->seconds, UNIT_TIME).text,
               units_format(before->seconds, UNIT_TIME).text);
}

/* On a folder that has a layout, `lfs setstripe` would change files that no trial has changed. But
 * Open MPI takes stripes from no variable. */
static void advise_on_folders(const struct space *space, struct choice choice,
                              struct restriping restriping)
{
    g_autofree char *setstripe = choice_as_setstripe(space, choice);
    if (setstripe && (restriping.by_default > 0 || restriping.in_folders == 0 ||
                      g_str_equal(space->strategy, "vulcan")))
        printf("  %s\n", setstripe);
    if (restriping.in_folders > 0)
        printf("\n%" PRId64 " file%s kept the layout of a folder, which tune does not vary.\n",
               restriping.in_folders, restriping.in_folders == 1 ? "" : "s");
}

static bool give_advice(const struct search *search, const struct point *baseline, const char *path,
                        GError **error)
{
    if (!search->best_point || search->best_point->durable_seconds >= baseline->durable_seconds)
        return keep_present_hints(search, baseline->durable_seconds, path, error);
    struct space space = *search->space;
    struct restriping restriping =
        space_restriping(&space, baseline->summary, search->best_point->summary);
    space.stripes_are_fixed = !restriping.changed;
    g_autofree char *hints = choice_as_hints(&space, search->best);
    g_autofree char *export = choice_as_export(&space, search->best, path);
    if (!output_write(path, hints, error))
        return false;
    print_gain(search, baseline);
    printf("\n%s\nTo use it:\n", hints);
    printf("  %s\n", export);
    advise_on_folders(&space, search->best, restriping);
    return true;
}

static bool search_from(struct search *search, JsonObject *baseline, GError **error)
{
    static struct space space;
    if (!space_from_summary(&space, baseline))
        return error_set(error, "the command moves no data with MPI-IO, so no hint can help it");
    const char *forced = space_forced_hint(baseline);
    if (forced)
        return error_set(
            error,
            "--hint %s wins over any ROMIO_HINTS file, so it cannot be tuned; leave it "
            "out, or if a trace has recorded it, replay that with --fresh",
            forced);
    search->space = &space;
    return search_run(search, error);
}

/* If an input changes, the runs so far are made again, and what the search concluded from them no
 * longer holds. */
static bool tune(struct search *search, const char *path, GError **error)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        g_ptr_array_set_size(search->points, 0);
        search->best_point = NULL;
        const struct point *baseline = run_baseline(search->study, search->points, error);
        if (!baseline)
            return false;
        g_autoptr(JsonObject) summary = json_object_ref(baseline->summary);
        if (!search_from(search, summary, error))
            return false;
        if (baseline->summary == summary)
            return give_advice(search, baseline, path, error);
    }
    return error_set(error,
                     "the command's inputs changed during each of %d searches; tune when "
                     "they are at rest",
                     MOST_ATTEMPTS);
}

int command_tune(int argc, char **argv)
{
    static struct study study;
    static char *path;
    int budget = DEFAULT_BUDGET;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "The ROMIO_HINTS file to write", "HINTS"},
        {"budget", 0, 0, G_OPTION_ARG_INT, &budget, "The most runs; by default 40", "N"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser =
        command_parser("tune", "-- run|replay ...",
                       "farside tune -o hints.txt -- run -n 64 --set fs.type=lustre ./app", true);
    g_option_context_add_main_entries(parser, entries, NULL);
    study_add_options(parser, &study);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (!path)
        return command_usage_error("tune needs -o HINTS");
    if (budget < 2)
        return command_usage_error("--budget must be 2 or more");
    argv[argc] = NULL;
    g_autoptr(GError) error = NULL;
    if (!study_open(&study, argv + 1, path, &error))
        return command_usage_error("%s", error->message);

    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func(point_free);
    struct search search = {.study = &study, .points = points, .budget = (unsigned)budget};
    int status = output_check(path, &error) && tune(&search, path, &error) ? EXIT_SUCCESS
                                                                           : command_fail(error);
    fflush(stdout);
    if (!study_is_interrupted())
        study_close(&study, points);
    return status;
}
