#include "studies/calibrate/predict.h"

#include "studies/study/point.h"

#include <math.h>
#include <string.h>

/* Most of a fit's time goes to runs on files, and most of its values are for messages. A phase of
 * small files spends next to nothing in its two barriers. */
static bool can_matter(const char *edit, unsigned traits)
{
    if (traits & TRAITS_METADATA)
        return !g_regex_match_simple("^[^=]*:(rma|p2p|coll|node)\\.", edit, 0, 0);
    if (traits & (TRAIT_WRITE | TRAIT_READ))
        return !g_regex_match_simple("^[^=]*:(rma\\.|fs\\.unlink_time=)", edit, 0, 0);
    return traits == 0 || !g_regex_match_simple("^[^=]*:fs\\.", edit, 0, 0);
}

/* A point that is new is added to `batch`. */
static struct point *point_of(struct predictor *predictor, unsigned number, char **edits,
                              GPtrArray *batch, GError **error)
{
    const struct run *run = &g_array_index(predictor->rows->runs, struct run, number);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *edits; edits++)
        if (can_matter(*edits, run->traits))
            g_strv_builder_add_many(builder, "--set", *edits, NULL);
    g_auto(GStrv) added = g_strv_builder_end(builder);
    g_autofree char *text = g_strjoinv("\n", added), *key = g_strdup_printf("%u %s", number, text);
    struct point *point = g_hash_table_lookup(predictor->made, key);
    if (point)
        return point;
    struct study *study = predictor->study;
    study->verb = run->words->pdata[0];
    study->options = predictor->options;
    study->rest = (char **)run->words->pdata + 1;
    if (!(point = study_point(study, added, NULL, error)))
        return NULL;
    g_hash_table_insert(predictor->made, g_steal_pointer(&key), point);
    g_ptr_array_add(predictor->points, point);
    g_ptr_array_add(batch, point);
    return point;
}

static bool read_seconds(const struct point *point, const struct row *row, double *seconds,
                         GError **error)
{
    if (!point) {
        *seconds = row->seconds;
        return true;
    }
    if (point->failure)
        return error_set(error, "its run fails: %s", point->failure);
    *seconds = point->seconds;
    if (!row->marker)
        return *seconds > 0 || error_set(error, "its run takes no simulated time");
    g_autofree char *path = g_build_filename(point->folder, "stdout", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    const char *found = strstr(text, row->marker);
    *seconds = found ? g_ascii_strtod(found + strlen(row->marker), NULL) : 0;
    *seconds *= row->scale > 0 ? row->scale : 1;
    return (*seconds > 0 && isfinite(*seconds)) ||
           error_set(error, "its run prints no time above 0 after \"%s\"", row->marker);
}

bool predict(struct predictor *predictor, const GPtrArray *trials, double *seconds, GError **error)
{
    const struct rows *rows = predictor->rows;
    const struct run *runs = (struct run *)rows->runs->data;
    g_autoptr(GPtrArray) batch = g_ptr_array_new(), all = g_ptr_array_new();
    for (unsigned trial = 0; trial < trials->len; trial++)
        for (unsigned run = 0; run < rows->runs->len; run++) {
            bool skips = predictor->skips_files && runs[run].traits & TRAITS_FILES;
            struct point *point =
                skips ? NULL : point_of(predictor, run, trials->pdata[trial], batch, error);
            if (!point && !skips)
                return false;
            g_ptr_array_add(all, point);
        }
    if (!study_run(predictor->study, batch, error))
        return false;
    for (unsigned trial = 0; trial < trials->len; trial++)
        for (unsigned i = 0; i < rows->rows->len; i++) {
            const struct row *row = rows_at(rows, i);
            if (!read_seconds(all->pdata[trial * rows->runs->len + row->run], row, seconds++,
                              error))
                return error_prefix(error, "%s: ", runs[row->run].where);
        }
    for (unsigned i = 0; i < batch->len; i++)
        g_clear_pointer(&((struct point *)batch->pdata[i])->summary, json_object_unref);
    return true;
}
