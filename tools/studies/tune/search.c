#include "studies/tune/search.h"

#include "studies/study/point.h"

#include <math.h>

/* A smaller gain is not worth following. */
static const double least_gain = 0.002;

struct trial {
    struct choice choice;
    struct point *point;
};

/* Choices that are run together. */
struct batch {
    struct search *search;
    GHashTable
        *tried; /* by the text of their hints, as some knobs have no effect in some choices */
    GArray *trials;
};

struct point *search_point(struct study *study, char **added, const char *hints, GError **error)
{
    struct point *point = study_point(study, added, hints, error);
    if (!point || !isnan(point->durable_seconds))
        return point;
    point_forget_result(point);
    point_free(point);
    return study_point(study, added, hints, error);
}

static void propose(struct batch *batch, struct choice choice)
{
    const struct search *search = batch->search;
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        if (choice.stop[knob] < 0 || choice.stop[knob] >= search->space->stop_count[knob])
            return;
    if (search->points->len + batch->trials->len < search->budget &&
        g_hash_table_add(batch->tried, choice_as_hints(search->space, choice)))
        g_array_append_vals(batch->trials, &(struct trial){choice, NULL}, 1);
}

static bool run_batch(struct batch *batch, bool *gained, GError **error)
{
    struct search *search = batch->search;
    struct trial *trials = (struct trial *)batch->trials->data;
    for (unsigned i = 0; i < batch->trials->len; i++) {
        g_autofree char *hints = choice_as_hints(search->space, trials[i].choice);
        g_auto(GStrv) options = choice_as_options(search->space, trials[i].choice);
        if (!(trials[i].point = search_point(search->study, options, hints, error)))
            return false;
        g_ptr_array_add(search->points, trials[i].point);
    }
    if (!study_run(search->study, search->points, error))
        return false;
    for (unsigned i = 0; i < batch->trials->len; i++)
        if (!trials[i].point->failure &&
            (!search->best_point || trials[i].point->durable_seconds <
                                        search->best_point->durable_seconds * (1 - least_gain))) {
            search->best = trials[i].choice;
            search->best_point = trials[i].point;
            *gained = true;
        }
    g_array_set_size(batch->trials, 0);
    return true;
}

static struct choice turned(struct choice choice, int knob, int stops)
{
    choice.stop[knob] += stops;
    return choice;
}

static void propose_neighbours(struct batch *batch, int knob)
{
    propose(batch, turned(batch->search->best, knob, 1));
    propose(batch, turned(batch->search->best, knob, -1));
}

static void propose_line(struct batch *batch, int knob)
{
    struct choice choice = batch->search->best;
    for (choice.stop[knob] = 0; choice.stop[knob] < MOST_STOPS; choice.stop[knob]++)
        propose(batch, choice);
}

static void propose_pairs(struct batch *batch, int knob)
{
    for (int other = knob + 1; other <= KNOB_STRIPE_SIZE; other++)
        for (int corner = 0; corner < 4; corner++)
            propose(batch, turned(turned(batch->search->best, knob, corner & 1 ? -1 : 1), other,
                                  corner & 2 ? -1 : 1));
}

bool search_run(struct search *search, GError **error)
{
    static void (*const moves[])(struct batch *, int) = {propose_neighbours, propose_line,
                                                         propose_pairs};
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
    struct batch batch = {search, tried, trials};
    search->best = space_first_guess(search->space);
    propose(&batch, search->best);
    for (size_t move = 0; move < G_N_ELEMENTS(moves);) {
        bool gained = false;
        for (int knob = 0; knob < KNOB_COUNT; knob++) {
            moves[move](&batch, knob);
            if (!run_batch(&batch, &gained, error))
                return false;
        }
        move = gained ? 0 : move + 1;
    }
    return true;
}
