/* SMPI's extensions to MPI. */
#ifndef FARSIDE_SMPI_EXTENSIONS_H
#define FARSIDE_SMPI_EXTENSIONS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each spends simulated time in any compute.mode: so many flops, the work of so many seconds on
 * the machine that runs the simulation, or so many simulated seconds. */
void smpi_execute_flops(double flops);
void smpi_execute_flops_benched(double flops);
void smpi_execute(double seconds);
void smpi_execute_benched(double seconds);

void *smpi_shared_malloc(size_t size, const char *file, int line);
void *smpi_shared_malloc_partial(size_t size, const size_t *offsets, int count);
void smpi_shared_free(void *pointer);

/* For the macros only. */
void **farside_shared_result(const char *function, const char *key, int create);
void *farside_shared_keep(const char *function, const char *key, void *result);
int farside_sample_begin(const char *place, const char *tag, int global, int most,
                         double threshold);
void farside_sample_end(const char *place, int counts);

#ifdef __cplusplus
}
#endif

/* Memory that takes almost no room, and whose contents are meaningless. In the partial form, that
 * holds only for `count` pairs of offsets, [start, stop). */
#define SMPI_SHARED_MALLOC(size) smpi_shared_malloc(size, __FILE__, __LINE__)
#define SMPI_PARTIAL_SHARED_MALLOC(size, offsets, count) \
    smpi_shared_malloc_partial(size, offsets, count)
#define SMPI_SHARED_FREE(pointer) smpi_shared_free(pointer)

/* Calls `function` once for each key, and gives every rank that result. */
#define SMPI_SHARED_CALL(function, key, ...) \
    (farside_shared_result(#function, key, 0) \
         ? *farside_shared_result(#function, key, 0) \
         : farside_shared_keep(#function, key, function(__VA_ARGS__)))

#define FARSIDE_TEXT(line) #line
#define FARSIDE_PLACE(line) __FILE__ ":" FARSIDE_TEXT(line)
#define FARSIDE_SAMPLE(init, condition, step, place, tag, global, most, threshold) \
    for (init; farside_sample_end(place, 0), (condition); farside_sample_end(place, 1), step) \
        if (!farside_sample_begin(place, tag, global, most, threshold)) { \
        } else

/* Loop headers. At most `most` iterations run, and fewer once the relative standard error of their
 * times is below `threshold`. Each of the rest is skipped, and costs their mean. The global forms
 * pool the samples of all ranks, and a tag keeps samples apart. */
#define SMPI_SAMPLE_LOCAL_TAG(init, condition, step, most, threshold, tag) \
    FARSIDE_SAMPLE(init, condition, step, FARSIDE_PLACE(__LINE__), tag, 0, most, threshold)
#define SMPI_SAMPLE_GLOBAL_TAG(init, condition, step, most, threshold, tag) \
    FARSIDE_SAMPLE(init, condition, step, FARSIDE_PLACE(__LINE__), tag, 1, most, threshold)
#define SMPI_SAMPLE_LOCAL(init, condition, step, most, threshold) \
    SMPI_SAMPLE_LOCAL_TAG(init, condition, step, most, threshold, "")
#define SMPI_SAMPLE_GLOBAL(init, condition, step, most, threshold) \
    SMPI_SAMPLE_GLOBAL_TAG(init, condition, step, most, threshold, "")

/* Each skips the block that follows, and spends time in its place. */
#define SMPI_SAMPLE_FLOPS(flops) for (smpi_execute_flops(flops); 0;)
#define SMPI_SAMPLE_DELAY(seconds) for (smpi_execute(seconds); 0;)

#endif
