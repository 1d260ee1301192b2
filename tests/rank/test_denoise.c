/* Made-up programs on a made-up noisy host. A step takes as long as its slowest rank, and the sum
 * over steps must be what the program would take with no noise. */
#include "rank/measure/denoise.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

#define MICROSECOND 1e3

struct trial {
    int ranks, steps;
    double length;
    double (*work)(int rank, int step, GRand *random); /* in lengths */
};

struct sums {
    double slowest, all;
};

static bool in_spell;
static double spell_length = 1; /* longer ones are noticed */

/* A jitter of 2%; spells in which a neighbour takes a third of the core; an interrupt of 20 to
 * 100 us in each millisecond and a half; and a stall of 2 ms in each second. */
static double disturb(double time, GRand *random)
{
    if (g_rand_double(random) < time / (in_spell ? 0.5e6 : 3e6) / spell_length)
        in_spell = !in_spell;
    double result = time * g_rand_double_range(random, 0.98, 1.02) * (in_spell ? 1.5 : 1);
    if (g_rand_double(random) < time / 1.5e6)
        result += g_rand_double_range(random, 20, 100) * MICROSECOND;
    return result + (g_rand_double(random) < time / 1e9 ? 2e6 : 0);
}

static void add_step(struct sums *sums, const double *times, int count)
{
    double slowest = 0;
    for (int i = 0; i < count; i++) {
        slowest = MAX(slowest, times[i]);
        sums->all += times[i];
    }
    sums->slowest += slowest;
}

/* What is charged over what is right. */
static struct sums play(struct trial trial, bool noisy)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct denoiser *denoiser = denoiser_new(trial.ranks);
    g_autofree double *right = g_new(double, trial.ranks), *charged = g_new(double, trial.ranks);
    struct sums rights = {0}, charges = {0};
    for (int step = 0; step < trial.steps; step++) {
        for (int rank = 0; rank < trial.ranks; rank++) {
            right[rank] = trial.length * trial.work(rank, step, random);
            int shared_ends = in_spell;
            double measured = noisy ? disturb(right[rank], random) : right[rank];
            shared_ends = spell_length > 1 ? shared_ends + in_spell : 0;
            charged[rank] =
                denoise(denoiser, rank, measured, (struct hindrance){shared_ends, false});
        }
        add_step(&rights, right, trial.ranks);
        add_step(&charges, charged, trial.ranks);
    }
    denoiser_free(denoiser);
    return (struct sums){charges.slowest / rights.slowest, charges.all / rights.all};
}

#define WORK(name, value) \
    static double name(G_GNUC_UNUSED int rank, G_GNUC_UNUSED int step, \
                       G_GNUC_UNUSED GRand *random) \
    { \
        return value; \
    }

WORK(equal, 1)
WORK(heavy_rank, rank == 5 ? 3 : 1)
WORK(slightly_heavy_rank, rank == 5 ? 1.2 : 1)
WORK(light_rank, rank == 0 ? 0.3 : 1)
WORK(heavy_half, rank % 2 ? 1.5 : 1)
WORK(heavy_steps, step % 10 == 3 ? 3 : 1)
WORK(heavy_rank_at_times, rank == 5 && step % 10 == 3 ? 4 : 1)
WORK(heavy_in_turn, rank == step % 8 ? 4 : 1)
WORK(growing, 1 + step / 50.0)
WORK(grid_levels, (rank == 5 ? 1.3 : 1) * pow(4, step % 3))
WORK(shifting_load, rank == (step < 100 ? 2 : 7) ? 2 : 1)
WORK(random_work, g_rand_double_range(random, 0.5, 1.5))
WORK(rare_long_tasks, g_rand_double(random) < 0.002 ? 1000 : 1)

static void check(struct trial trial, bool noisy, double tolerance)
{
    struct sums ratios = play(trial, noisy);
    g_assert_cmpfloat_with_epsilon(ratios.slowest, 1, tolerance);
    g_assert_cmpfloat_with_epsilon(ratios.all, 1, tolerance);
}

static void test_noise_does_not_become_imbalance(void)
{
    for (int ranks = 16; ranks <= 1024; ranks *= 8)
        for (int length = 10; length <= 250; length *= 5)
            check((struct trial){ranks, 200, length * MICROSECOND, equal}, true, 0.15);
}

static void test_long_spells_on_a_shared_core_are_taken_out(void)
{
    spell_length = 100;
    check((struct trial){64, 1000, 50 * MICROSECOND, equal}, true, 0.03);
    check((struct trial){64, 1000, 50 * MICROSECOND, growing}, true, 0.05);
    spell_length = 1;
}

/* What is found at the ends of a long stretch says little about its middle. The jitter of 10% may
 * pass for imbalance, and no more may be lost. */
static void test_no_stretch_is_made_faster_than_a_free_one(void)
{
    const double length = 8000 * MICROSECOND;
    for (unsigned seed = 0; seed < 100; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct denoiser *denoiser = denoiser_new(2);
        for (int i = 0; i < 20; i++) {
            double measured = length * g_rand_double_range(random, 1, 1.1);
            struct hindrance hindrance = {g_rand_int_range(random, 0, 3), false};
            g_assert_cmpfloat(denoise(denoiser, i % 2, measured, hindrance), >, length / 1.1);
        }
        denoiser_free(denoiser);
    }
}

/* One timer brackets a short, a middling and a long phase. Only the longest ever meets a
 * neighbour, which costs it nothing. */
static void test_unlike_phases_are_not_compared(void)
{
    struct denoiser *denoiser = denoiser_new(2);
    double right = 0, charged = 0;
    for (int i = 0; i < 120; i++) {
        int phase = i / 2 % 3;
        double measured = (double[]){50, 3000, 9000}[phase] * MICROSECOND;
        right += measured;
        charged += denoise(denoiser, i % 2, measured, (struct hindrance){phase == 2, false});
    }
    denoiser_free(denoiser);
    g_assert_cmpfloat_with_epsilon(charged / right, 1, 0.02);
}

static void test_imbalance_survives(void)
{
    double (*const works[])(int, int, GRand *) = {
        heavy_rank, slightly_heavy_rank, light_rank,   heavy_half, heavy_steps, heavy_rank_at_times,
        growing,    grid_levels,         shifting_load};
    for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
        g_test_message("work %zu", i);
        check((struct trial){64, 200, 50 * MICROSECOND, works[i]}, false, 0.04);
        check((struct trial){64, 200, 50 * MICROSECOND, works[i]}, true, 0.15);
    }
}

/* Nothing in it repeats, so it is charged as measured. */
static void test_irregular_work_survives(void)
{
    check((struct trial){64, 200, 50 * MICROSECOND, random_work}, false, 0.04);
}

static void test_a_load_that_moves_with_each_step_survives(void)
{
    check((struct trial){8, 200, 10 * MICROSECOND, heavy_in_turn}, false, 0.2);
    check((struct trial){1024, 50, 1000 * MICROSECOND, heavy_in_turn}, false, 0.05);
}

static void test_a_single_long_phase_keeps_its_imbalance(void)
{
    for (int steps = 1; steps <= 9; steps += 2)
        check((struct trial){64, steps, 1e9, slightly_heavy_rank}, false, 0.001);
}

static void test_rare_work_is_not_lost(void)
{
    struct sums ratios = play((struct trial){4, 50000, 0.1 * MICROSECOND, rare_long_tasks}, false);
    g_assert_cmpfloat_with_epsilon(ratios.all, 1, 0.15);
}

static void test_a_lone_rank_is_believed(void)
{
    check((struct trial){1, 200, 50 * MICROSECOND, random_work}, false, 1e-9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/denoise/noise", test_noise_does_not_become_imbalance);
    g_test_add_func("/denoise/spells", test_long_spells_on_a_shared_core_are_taken_out);
    g_test_add_func("/denoise/floor", test_no_stretch_is_made_faster_than_a_free_one);
    g_test_add_func("/denoise/phases", test_unlike_phases_are_not_compared);
    g_test_add_func("/denoise/imbalance", test_imbalance_survives);
    g_test_add_func("/denoise/irregular", test_irregular_work_survives);
    g_test_add_func("/denoise/moving", test_a_load_that_moves_with_each_step_survives);
    g_test_add_func("/denoise/single", test_a_single_long_phase_keeps_its_imbalance);
    g_test_add_func("/denoise/rare", test_rare_work_is_not_lost);
    g_test_add_func("/denoise/lone", test_a_lone_rank_is_believed);
    return g_test_run();
}
