#include "rank/habit.h"

#include "rank/measure/denoise.h"
#include "rank/rank.h"

#include <math.h>

static GPtrArray *origins;
static int64_t all_touched;

struct origin *origin_at(uint32_t place)
{
    if (!origins)
        origins = g_ptr_array_new();
    if (place >= origins->len)
        g_ptr_array_set_size(origins, (int)place + 1);
    if (!origins->pdata[place])
        origins->pdata[place] = g_new0(struct origin, 1);
    return origins->pdata[place];
}

void origin_remember(struct origin *origin, double time, int64_t touched)
{
    origin->stretches++;
    double weight = 1 / (double)MIN(origin->stretches, 8);
    origin->time += weight * (time - origin->time);
    origin->touched += (origin->touched > 0 ? weight : 1) * ((double)touched - origin->touched);
}

struct habit *habit_of(struct origin *origin, uint32_t end)
{
    struct habit **link = &origin->habits;
    while (*link && (*link)->end != end)
        link = &(*link)->next;
    struct habit *habit = *link;
    if (habit) {
        *link = habit->next;
    } else {
        habit = g_new(struct habit, 1);
        *habit = (struct habit){.end = end, .denoiser = denoiser_new(ranks_count())};
    }
    habit->next = origin->habits;
    return origin->habits = habit;
}

void habit_add_sample(struct habit *habit, struct memory_sample sample)
{
    habit->samples[habit->sample_count++ % (int)G_N_ELEMENTS(habit->samples)] = sample;
    all_touched += MAX(sample.touched - habit->most_touched, 0);
    habit->most_touched = MAX(habit->most_touched, sample.touched);
}

struct memory_sample habit_nearest_sample(const struct habit *habit, double time)
{
    struct memory_sample nearest = {0};
    double least = INFINITY;
    for (int i = 0; i < MIN(habit->sample_count, (int)G_N_ELEMENTS(habit->samples)); i++) {
        const struct memory_sample *sample = &habit->samples[i];
        double distance = MAX(time / sample->time, sample->time / time);
        if (i == 0 || distance < least) {
            least = distance;
            nearest = *sample;
        }
    }
    return nearest;
}

int64_t habits_touched(void)
{
    return all_touched;
}
