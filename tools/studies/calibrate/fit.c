/* The unknowns are the logarithms of each quantity over its starting value, and a row's error is
 * that of predicted over measured. So values stay positive, and short rows count as long ones do.
 */
#include "studies/calibrate/fit.h"

#include <cminpack.h>
#include <math.h>
#include <string.h>

enum { TRIAL_DIGITS = 7, FINAL_DIGITS = 4 };

static const double SLOPE_STEP = 0.04; /* wide enough to span the jitter of a discrete model */
static const double ANCHOR = 0.002;    /* holds at its start what the rows do not determine */
static const double OUTLIER = 0.2;     /* larger errors count by their size, not its square */
static const double LEAST_NOISE = 0.01;
static const double MOST_LEVERAGE = 0.97;
static const double FLAT = 0.1;    /* a slope too slight to lead the search */
static const double FARTHEST = 12; /* from the start: a factor of 160,000 */
static const double TOLERANCE = 1e-3;

struct problem {
    struct fit *fit;
    const struct rows *rows;
    size_t row_count, unknowns;
    struct knob **quantities;
    double *slopes; /* of each row's error, by unknown and then by row */
    GError **error;
};

static void set_text(struct knob *knob, char *text)
{
    g_free(knob->text);
    knob->text = text;
}

static double value_at(const struct knob *knob, double x)
{
    double value = knob->start * exp(CLAMP(x, -FARTHEST, FARTHEST));
    return knob->is_whole ? fmax(round(value), 1) : value;
}

static void set_quantities(const struct problem *problem, const double *x, int digits)
{
    for (size_t j = 0; j < problem->unknowns; j++) {
        struct knob *knob = problem->quantities[j];
        set_text(knob, knob_format(knob, value_at(knob, x[j]), digits));
    }
}

static GPtrArray *trials_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
}

static void add_trial(GPtrArray *trials, const GArray *knobs)
{
    char **edits = g_new0(char *, knobs->len + 1);
    for (unsigned i = 0, count = 0; i < knobs->len; i++) {
        const struct knob *knob = &g_array_index(knobs, struct knob, i);
        if (knob->text)
            edits[count++] = g_strconcat(knob->target, "=", knob->text, NULL);
    }
    g_ptr_array_add(trials, edits);
}

static bool predict_present(const struct problem *problem)
{
    g_autoptr(GPtrArray) trials = trials_new();
    add_trial(trials, problem->fit->knobs);
    return predict(problem->fit->predictor, trials, problem->fit->predicted, problem->error);
}

static double error_of(const struct problem *problem, size_t row)
{
    return log(problem->fit->predicted[row] / rows_at(problem->rows, row)->seconds);
}

/* The error times this, squared, is the pseudo-Huber loss. */
static double weight_of(const struct problem *problem, size_t row)
{
    double stretch = hypot(1, error_of(problem, row) / OUTLIER);
    return rows_at(problem->rows, row)->fitted ? sqrt(2 / (1 + stretch)) : 0;
}

static double present_loss(const struct problem *problem)
{
    double loss = 0;
    for (size_t row = 0; row < problem->row_count; row++)
        loss += pow(error_of(problem, row) * weight_of(problem, row), 2);
    return loss;
}

/* Tries each listed value of each knob in turn, and keeps the best. */
static bool choose(const struct problem *problem, bool *changed)
{
    if (!predict_present(problem))
        return false;
    double best = present_loss(problem);
    for (unsigned i = 0; i < problem->fit->knobs->len; i++) {
        struct knob *knob = &g_array_index(problem->fit->knobs, struct knob, i);
        if (knob->choices)
            problem->fit->doubt[i] = INFINITY;
        for (char **choice = knob->choices; choice && *choice; choice++) {
            g_autofree char *before = g_strdup(knob->text);
            set_text(knob, g_strdup(*choice));
            if (!predict_present(problem))
                return false;
            if (present_loss(problem) != best || !knob->choices[1])
                problem->fit->doubt[i] = 0;
            bool better = present_loss(problem) < best * (1 - TOLERANCE);
            *changed |= better;
            if (better)
                best = present_loss(problem);
            else
                set_text(knob, g_steal_pointer(&before));
        }
    }
    return true;
}

/* The logarithm of the factor over which a slope is taken. A count moves by whole numbers. */
static double step_at(const struct knob *knob, double x)
{
    double value = value_at(knob, x);
    return knob->is_whole ? log(ceil(value * exp(SLOPE_STEP)) / value) : SLOPE_STEP;
}

/* Also leaves the predictions at x. */
static bool find_slopes(struct problem *problem, const double *x, int digits)
{
    size_t rows = problem->row_count, unknowns = problem->unknowns;
    g_autoptr(GPtrArray) trials = trials_new();
    for (size_t j = 0; j <= unknowns; j++) {
        set_quantities(problem, x, digits);
        if (j < unknowns) {
            struct knob *knob = problem->quantities[j];
            double moved = value_at(knob, x[j]) * exp(step_at(knob, x[j]));
            set_text(knob, knob_format(knob, moved, TRIAL_DIGITS));
        }
        add_trial(trials, problem->fit->knobs);
    }
    g_autofree double *seconds = g_new(double, (unknowns + 1) * rows);
    if (!predict(problem->fit->predictor, trials, seconds, problem->error))
        return false;
    memcpy(problem->fit->predicted, seconds + unknowns * rows, rows * sizeof *seconds);
    for (size_t i = 0; i < unknowns * rows; i++)
        problem->slopes[i] = log(seconds[i] / problem->fit->predicted[i % rows]) /
                             step_at(problem->quantities[i / rows], x[i / rows]);
    return true;
}

/* The rows' weighted slopes above the anchors', by column. With `exact`, they are the derivatives
 * of error times weight; otherwise the weights are taken as fixed. */
static void fill_jacobian(const struct problem *problem, bool exact, double *jacobian)
{
    size_t rows = problem->row_count, height = rows + problem->unknowns;
    memset(jacobian, 0, sizeof *jacobian * height * problem->unknowns);
    for (size_t row = 0; row < rows; row++) {
        double weight = weight_of(problem, row);
        if (exact && weight > 0)
            weight = 1 / (weight * hypot(1, error_of(problem, row) / OUTLIER));
        for (size_t j = 0; j < problem->unknowns; j++)
            jacobian[j * height + row] = weight * problem->slopes[j * rows + row];
    }
    for (size_t j = 0; j < problem->unknowns; j++)
        jacobian[j * height + rows + j] = ANCHOR;
}

static int evaluate(void *arg, int height, int unknowns, const double *x, double *residuals,
                    double *jacobian, int stride, int wanted)
{
    (void)height;
    (void)unknowns;
    (void)stride;
    struct problem *problem = arg;
    if (wanted == 2) {
        if (!find_slopes(problem, x, TRIAL_DIGITS))
            return -1;
        fill_jacobian(problem, true, jacobian);
        return 0;
    }
    set_quantities(problem, x, TRIAL_DIGITS);
    if (!predict_present(problem))
        return -1;
    for (size_t row = 0; row < problem->row_count; row++)
        residuals[row] = error_of(problem, row) * weight_of(problem, row);
    for (size_t j = 0; j < problem->unknowns; j++)
        residuals[problem->row_count + j] = ANCHOR * x[j];
    return 0;
}

/* MINPACK's Levenberg-Marquardt search, with steps of about a factor e at first. */
static bool descend(struct problem *problem, double *x)
{
    enum { OUT_OF_STEPS = 5, SCALE_AS_GIVEN = 2 };
    size_t n = problem->unknowns, m = problem->row_count + n;
    g_autofree double *jacobian = g_new(double, m *n), *tall = g_new(double, 2 * m);
    g_autofree double *scale = g_new(double, 5 * n);
    g_autofree int *pivots = g_new(int, n);
    for (size_t j = 0; j < n; j++)
        scale[j] = 1;
    int evaluations, jacobians, outcome = 0;
    if (n > 0)
        outcome = lmder(evaluate, problem, (int)m, (int)n, x, tall, jacobian, (int)m, TOLERANCE,
                        TOLERANCE, 0, problem->fit->steps + 1, scale, SCALE_AS_GIVEN, 1, 0,
                        &evaluations, &jacobians, pivots, scale + n, scale + 2 * n, scale + 3 * n,
                        scale + 4 * n, tall + m);
    problem->fit->converged = outcome != OUT_OF_STEPS;
    set_quantities(problem, x, TRIAL_DIGITS);
    return outcome >= 0;
}

/* The search takes a count to lie between whole numbers, so the rest are fitted again to what it
 * was rounded to. Counts are the last of the quantities. */
static bool settle(struct problem *problem, double *x)
{
    size_t all = problem->unknowns;
    if (!descend(problem, x))
        return false;
    while (problem->unknowns > 0 && problem->quantities[problem->unknowns - 1]->is_whole)
        problem->unknowns--;
    bool went_well = problem->unknowns == all || descend(problem, x);
    problem->unknowns = all;
    return went_well;
}

static double steepest_slope(const struct problem *problem, size_t j)
{
    double steepest = 0;
    for (size_t row = 0; row < problem->row_count; row++)
        if (rows_at(problem->rows, row)->fitted)
            steepest = fmax(steepest, fabs(problem->slopes[j * problem->row_count + row]));
    return steepest;
}

static double loss_of(const struct problem *problem, const double *seconds)
{
    memcpy(problem->fit->predicted, seconds, problem->row_count * sizeof *seconds);
    return present_loss(problem);
}

/* A rate has no slope while another is the bottleneck, so one that is flat tries far values. Ranks
 * that contend make slopes jagged, and one that points the wrong way stalls the search, so any
 * other tries half and double. */
static bool leap_with(const struct problem *problem, double *x, size_t j, double *best)
{
    static const double doublings[] = {-1, 1, -2, 2, -3, -4, 4, -5, 7, 10};
    static const double worthwhile = 0.05, one_row = 0.01; /* the loss of a row that is 10% off */
    size_t count = steepest_slope(problem, j) >= FLAT ? 2 : G_N_ELEMENTS(doublings);
    double from = x[j];
    g_autoptr(GPtrArray) trials = trials_new();
    for (size_t i = 0; i < count; i++) {
        x[j] = from + doublings[i] * G_LN2;
        set_quantities(problem, x, TRIAL_DIGITS);
        add_trial(trials, problem->fit->knobs);
    }
    x[j] = from;
    g_autofree double *seconds = g_new(double, count * problem->row_count);
    if (!predict(problem->fit->predictor, trials, seconds, problem->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        double loss = loss_of(problem, seconds + i * problem->row_count);
        if (loss < *best - fmin(*best * worthwhile, one_row)) {
            *best = loss;
            x[j] = from + doublings[i] * G_LN2;
        }
    }
    return true;
}

static bool leap(const struct problem *problem, double *x, bool *changed)
{
    if (!predict_present(problem))
        return false;
    double before = present_loss(problem), best = before;
    for (size_t j = 0; j < problem->unknowns && sqrt(best) > LEAST_NOISE; j++)
        if (!leap_with(problem, x, j, &best))
            return false;
    *changed |= best < before;
    set_quantities(problem, x, TRIAL_DIGITS);
    return true;
}

static bool search(struct problem *problem, double *x)
{
    enum { MOST_DESCENTS = 3 };
    bool changed = true;
    if (!choose(problem, &changed) || !settle(problem, x))
        return false;
    for (int descents = 1; descents < MOST_DESCENTS; descents++) {
        changed = false;
        if (!choose(problem, &changed) || !leap(problem, x, &changed))
            return false;
        if (!changed)
            break;
        if (!settle(problem, x))
            return false;
    }
    return true;
}

static bool has_rows_without_files(const struct rows *rows)
{
    for (size_t row = 0; row < rows->rows->len; row++)
        if (rows_at(rows, row)->fitted && rows_at(rows, row)->traits &&
            !(rows_at(rows, row)->traits & TRAITS_FILES))
            return true;
    return false;
}

/* Runs on files are most of the cost, and say little about messages. So the other rows are fitted
 * first, and the files then fit only the values that those did not depend on. */
static bool search_in_stages(struct problem *problem, double *x)
{
    struct fit *fit = problem->fit;
    if (problem->rows->has_commands || !has_rows_without_files(problem->rows))
        return search(problem, x);
    fit->predictor->skips_files = true;
    if (!search(problem, x) || !find_slopes(problem, x, TRIAL_DIGITS))
        return false;
    fit->predictor->skips_files = false;

    size_t all = problem->unknowns;
    g_autofree struct knob **quantities = g_new(struct knob *, all + 1);
    g_autofree double *rest_x = g_new(double, all + 1);
    struct problem rest = *problem;
    rest.quantities = quantities;
    rest.unknowns = 0;
    for (size_t j = 0; j < all; j++)
        if (steepest_slope(problem, j) < ANCHOR) {
            rest_x[rest.unknowns] = x[j];
            quantities[rest.unknowns++] = problem->quantities[j];
        }
    bool converged = fit->converged;
    if (!search(&rest, rest_x))
        return false;
    fit->converged &= converged;
    for (size_t j = 0, k = 0; k < rest.unknowns; j++)
        if (problem->quantities[j] == quantities[k])
            x[j] = rest_x[k++];
    return true;
}

/* Replaces the Jacobian's top square with the inverse of its transpose times itself. */
static void invert(double *jacobian, size_t height, size_t n)
{
    g_autofree double *diagonal = g_new(double, 3 * n + 1);
    g_autofree int *pivots = g_new(int, n + 1);
    qrfac((int)height, (int)n, jacobian, (int)height, 1, pivots, (int)n, diagonal, diagonal + n,
          diagonal + 2 * n);
    for (size_t j = 0; j < n; j++)
        jacobian[j * height + j] = diagonal[j];
    covar((int)n, jacobian, (int)height, pivots, 0, diagonal);
}

/* In the model made linear at the result, refits to all rows and then takes each one out. */
static void leave_each_out(const struct problem *problem, const double *inverse, size_t height)
{
    size_t rows = problem->row_count, n = problem->unknowns;
    g_autofree double *gradient = g_new0(double, n + 1);
    for (size_t i = 0; i < n * rows; i++)
        gradient[i / rows] +=
            problem->slopes[i] * pow(weight_of(problem, i % rows), 2) * error_of(problem, i % rows);
    for (size_t row = 0; row < rows; row++) {
        double leverage = 0, error = error_of(problem, row);
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++) {
                double pull = problem->slopes[j * rows + row] * inverse[j * height + k];
                leverage += pull * problem->slopes[k * rows + row];
                error -= pull * gradient[k];
            }
        leverage *= pow(weight_of(problem, row), 2);
        problem->fit->left_out[row] =
            leverage > MOST_LEVERAGE
                ? NAN
                : rows_at(problem->rows, row)->seconds * exp(error / (1 - leverage));
    }
}

static void judge(const struct problem *problem)
{
    size_t rows = problem->row_count, n = problem->unknowns, height = rows + n, fitted = 0;
    g_autofree double *inverse = g_new(double, height *n + 1);
    fill_jacobian(problem, false, inverse);
    invert(inverse, height, n);
    leave_each_out(problem, inverse, height);
    for (size_t row = 0; row < rows; row++)
        fitted += rows_at(problem->rows, row)->fitted;
    double noise =
        fmax(LEAST_NOISE, sqrt(present_loss(problem) / (fitted > n ? (double)(fitted - n) : 1)));
    for (size_t j = 0; j < n; j++)
        problem->fit->doubt[problem->quantities[j] - (struct knob *)problem->fit->knobs->data] =
            steepest_slope(problem, j) < ANCHOR ? INFINITY
                                                : exp(noise * sqrt(inverse[j * height + j]));
}

/* Whether to go back to the platform's own value, whose predictions are the present ones. */
static bool is_move_idle(const struct problem *problem, unsigned index, const double *moved,
                         double moved_loss)
{
    const struct fit *fit = problem->fit;
    if (fit->steps == 0)
        return !g_array_index(fit->knobs, struct knob, index).has_own_start ||
               memcmp(moved, fit->predicted, problem->row_count * sizeof *moved) == 0;
    double slack = TOLERANCE * (moved_loss + TOLERANCE);
    return present_loss(problem) <
           moved_loss + (fit->doubt[index] > FIT_MOST_DOUBT ? slack : -slack);
}

/* A start is not always the platform's value: that may be 0 or unlimited, or follow from others. */
static bool undo_idle_moves(const struct problem *problem)
{
    struct fit *fit = problem->fit;
    size_t bytes = problem->row_count * sizeof *fit->predicted;
    for (unsigned i = 0; i < fit->knobs->len; i++) {
        struct knob *knob = &g_array_index(fit->knobs, struct knob, i);
        g_autofree char *text = g_steal_pointer(&knob->text);
        g_autofree double *moved = g_memdup2(fit->predicted, bytes);
        double moved_loss = present_loss(problem);
        if (!predict_present(problem))
            return false;
        if (!is_move_idle(problem, i, moved, moved_loss)) {
            knob->text = g_steal_pointer(&text);
            memcpy(fit->predicted, moved, bytes);
        }
    }
    return true;
}

static void add_quantities(struct problem *problem, bool whole)
{
    for (unsigned i = 0; i < problem->fit->knobs->len; i++) {
        struct knob *knob = &g_array_index(problem->fit->knobs, struct knob, i);
        if (!knob->choices && knob->is_whole == whole)
            problem->quantities[problem->unknowns++] = knob;
    }
}

bool fit_run(struct fit *fit, GError **error)
{
    const struct rows *rows = fit->predictor->rows;
    size_t row_count = rows->rows->len, knob_count = fit->knobs->len;
    g_autofree struct knob **quantities = g_new(struct knob *, knob_count);
    g_autofree double *x = g_new0(double, knob_count);
    g_autofree double *slopes = g_new(double, knob_count *row_count);
    struct problem problem = {fit, rows, row_count, 0, quantities, slopes, error};
    add_quantities(&problem, false);
    add_quantities(&problem, true);
    fit->predicted = g_new(double, row_count);
    fit->left_out = g_new(double, row_count);
    fit->doubt = g_new0(double, knob_count);
    fit->converged = true;

    set_quantities(&problem, x, TRIAL_DIGITS);
    if (fit->steps > 0 && !search_in_stages(&problem, x))
        return false;
    if (!find_slopes(&problem, x, fit->steps > 0 ? FINAL_DIGITS : TRIAL_DIGITS))
        return false;
    judge(&problem);
    if (!undo_idle_moves(&problem))
        return false;
    judge(&problem);
    return true;
}
