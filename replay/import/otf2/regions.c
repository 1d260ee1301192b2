/* The regions of MPI and of I/O libraries. Their time is the model's to predict, unless they hold
 * no record to predict it from. */
#include "replay/import/otf2/translate.h"

#include <string.h>

/* What it means if a call's region is empty. */
enum silence {
    SILENCE_UNKNOWN,
    SILENCE_COMPUTES,  /* the call needs no other rank and no file */
    SILENCE_NORMAL,    /* it polls, waits, or prepares what has records elsewhere */
    SILENCE_COMPLETES, /* the same, unless its request is from a call that was lost */
    SILENCE_SETS_UP,
    SILENCE_NO_PEER, /* it was for MPI_PROC_NULL, if its other regions have records */
    SILENCE_LOSES,
};

struct lost_call {
    const char *name;
    int64_t count;
};

static const struct call_row *row_named(const char *name)
{
    size_t length = strlen(name) - (g_str_has_suffix(name, "_c") ? strlen("_c") : 0);
    for (const struct call_row *row = call_rows; row < call_rows + CALL_ID_COUNT; row++)
        if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
            return row;
    return NULL;
}

static enum silence silence_of_name(const char *name)
{
    static const char *const normal =
        "^MPI_(Init|Finalize|Abort|Comm_free|(I|M|Im)?[Pp]robe|Buffer_|[BRS]?[Ss]end_init|"
        "Recv_init|Win_(flush|sync|test))";
    const struct call_row *row = row_named(name);
    if (g_regex_match_simple(normal, name, 0, 0) && !g_str_has_suffix(name, "ized"))
        return SILENCE_NORMAL;
    if (!row)
        return g_str_has_prefix(name, "MPI_Wti") ? SILENCE_COMPUTES : SILENCE_LOSES;
    static const enum silence by_class[CALL_CLASS_COUNT] = {
        [CALL_CLASS_ANYTIME] = SILENCE_COMPUTES,  [CALL_CLASS_LOCAL] = SILENCE_COMPUTES,
        [CALL_CLASS_SETUP] = SILENCE_SETS_UP,     [CALL_CLASS_P2P] = SILENCE_NO_PEER,
        [CALL_CLASS_REQUEST] = SILENCE_COMPLETES, [CALL_CLASS_COLL] = SILENCE_LOSES,
        [CALL_CLASS_RMA] = SILENCE_NO_PEER,       [CALL_CLASS_IO] = SILENCE_LOSES};
    return by_class[row->class];
}

static enum silence silence_of(struct translation *t, const struct otf2_definition *region)
{
    int64_t *known = translation_entry(&t->facts, KEY_REGION_SILENCE, region->id, 0);
    if (*known == SILENCE_UNKNOWN)
        *known = region->library ? silence_of_name(region->name) : SILENCE_COMPUTES;
    return (enum silence)(*known);
}

static void lose(struct translation *t, const struct otf2_definition *region)
{
    const struct call_row *row = row_named(region->name);
    t->lost_requests |=
        row ? call_find_made((enum call_id)(row - call_rows), CALL_KIND_REQUEST) >= 0
            : g_str_has_prefix(region->name, "MPI_");
    if (t->surveying)
        return;
    int64_t *place = translation_entry(&t->facts, KEY_REGION_LOST, region->id, 0);
    if (!*place)
        *place = g_array_append_vals(t->lost_calls, &(struct lost_call){region->name, 0}, 1)->len;
    g_array_index(t->lost_calls, struct lost_call, *place - 1).count++;
}

/* Returns whether the call must keep the time that it took. */
static bool end_empty_region(struct translation *t, const struct otf2_definition *region)
{
    enum silence silence = silence_of(t, region);
    if (silence == SILENCE_SETS_UP)
        import_assume(t->import, "all communicators are created at the start");
    if (g_str_equal(region->name, "MPI_File_sync") && translate_file_sync(t))
        return false;
    bool lost = silence == SILENCE_LOSES ||
                (silence == SILENCE_NO_PEER &&
                 !*translation_entry(&t->facts, KEY_REGION_RECORDED, region->id, 0));
    if (lost)
        lose(t, region);
    return lost || (silence == SILENCE_COMPLETES && t->lost_requests);
}

static void end_call(struct translation *t, const struct otf2_definition *region)
{
    if (t->recorded)
        *translation_entry(&t->facts, KEY_REGION_RECORDED, region->id, 0) = true;
    else if (end_empty_region(t, region))
        t->computing += t->clock - MIN(t->region_start, t->clock);
    t->region = "";
    t->flushed = t->region_depth = 0;
    if (t->exchange)
        translation_wait(t, KEY_REQUEST, UINT64_MAX);
    t->exchange = false;
}

/* The call that counts is the outermost one of MPI, or else of I/O. */
void translate_region(struct translation *t, const struct otf2_event *event)
{
    const struct otf2_definition *region = translation_find(t, OTF2_REGIONS, event->object);
    if (!region || silence_of(t, region) == SILENCE_COMPUTES)
        return;
    if (event->kind == OTF2_LEAVE) {
        if (t->depth > 0 && t->depth-- == t->region_depth)
            end_call(t, region);
        return;
    }
    t->depth++;
    if (t->region_depth &&
        (g_str_has_prefix(t->region, "MPI_") || !g_str_has_prefix(region->name, "MPI_")))
        return;
    t->region = region->name;
    t->region_depth = t->depth;
    t->region_start = t->clock;
    t->recorded = false;
}

GArray *translation_new_lost_calls(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct lost_call));
}

void translation_report_regions(struct translation *t)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < t->lost_calls->len; i++) {
        const struct lost_call *call = &g_array_index(t->lost_calls, struct lost_call, i);
        g_string_append_printf(names, "%s%s (%" G_GINT64_FORMAT ")", i ? ", " : "", call->name,
                               call->count);
    }
    if (names->len > 0)
        import_omit(t->import,
                    "these calls have regions but no records: %s\n"
                    "  they move no data and wait for no rank, and take the time that they took "
                    "when recorded",
                    names->str);
}
