#include "replay/import/otf2/translate.h"

#include "base/simtime.h"
#include "replay/import/formats.h"

#include <mpi.h>

/* The pair is hashed. Two of them meet only by a chance of one in 2^59. */
int64_t *translation_entry(struct map *map, enum translation_key key, uint64_t a, uint64_t b)
{
    return map_insert(map, (a + b * UINT64_C(0x9e3779b97f4a7c15)) << 5 | key);
}

const struct otf2_definition *translation_find(struct translation *t, enum otf2_table table,
                                               uint32_t id)
{
    static const char *const kinds[] = {"string", "region", "MPI group",  "communicator",
                                        "window", "file",   "I/O handle", "I/O paradigm"};
    const struct otf2_definition *found = otf2_find(&t->archive, table, id);
    if (!found && !*t->error)
        error_set(t->error, "%s %u is not defined", kinds[table], id);
    return found;
}

static bool is_everyone(const struct translation *t, const GArray *members)
{
    bool same = members->len == t->archive.locations->len;
    for (unsigned i = 0; same && i < members->len; i++)
        same = g_array_index(members, int64_t, i) == i;
    return same;
}

/* Each member must create it, even one that never uses it. */
static void note_comm(struct translation *t, uint32_t comm, const GArray *members)
{
    int64_t *used = translation_entry(&t->facts, KEY_COMM_USED, comm, 0);
    if (*used)
        return;
    *used = true;
    if (t->world < 0 && is_everyone(t, members))
        t->world = comm;
    for (unsigned i = 0; t->world != comm && i < members->len && !*t->error; i++) {
        uint64_t rank = g_array_index(members, uint64_t, i);
        if (rank >= t->archive.locations->len) {
            error_set(t->error, "communicator %u has a member that is no rank", comm);
            return;
        }
        GArray **own = &g_array_index(t->used_comms, GArray *, rank);
        if (!*own)
            *own = g_array_new(FALSE, FALSE, sizeof comm);
        g_array_append_val(*own, comm);
    }
}

int64_t translation_comm(struct translation *t, uint32_t comm, int64_t *size)
{
    const struct otf2_definition *found = translation_find(t, OTF2_COMMS, comm);
    if (found && found->inter && !*t->error)
        error_set(t->error, "intercommunicators are not read from OTF2");
    const struct otf2_definition *group =
        *t->error ? NULL : translation_find(t, OTF2_GROUPS, found->group);
    *size = group && !group->self ? MAX(group->members->len, 1) : 1;
    if (!group || group->self)
        return trace_predefined(MPI_COMM_SELF);
    if (group->global_ranks && !is_everyone(t, group->members))
        error_set(t->error, "communicators with OTF2_GROUP_FLAG_GLOBAL_MEMBERS are not read");
    note_comm(t, comm, group->members);
    return comm == t->world ? trace_predefined(MPI_COMM_WORLD) : (int64_t)comm + 1;
}

int64_t translation_rank_in(struct translation *t, uint32_t comm)
{
    if (*t->error)
        return 0;
    const struct otf2_definition *group =
        otf2_find(&t->archive, OTF2_GROUPS, otf2_find(&t->archive, OTF2_COMMS, comm)->group);
    if (group->self || comm == t->world)
        return group->self ? 0 : t->rank;
    int64_t *place = translation_entry(&t->state, KEY_COMM_RANK, comm, 0);
    for (unsigned i = 0; !*place && i < group->members->len; i++)
        if (g_array_index(group->members, int64_t, i) == t->rank)
            *place = i + 1;
    if (!*place)
        error_set(t->error, "the rank is no member of communicator %u", comm);
    return MAX(*place - 1, 0);
}

static void create_comms(struct translation *t)
{
    const GArray *own = g_array_index(t->used_comms, GArray *, t->rank);
    import_add(t->import, CALL_Init, NULL, 0);
    if (!own)
        return;
    import_assume(t->import, "all communicators are created at the start");
    IMPORT(t->import, CALL_Comm_group, NUMBER(group, 1));
    for (unsigned i = 0; i < own->len; i++) {
        uint32_t comm = g_array_index(own, uint32_t, i);
        uint32_t group = otf2_find(&t->archive, OTF2_COMMS, comm)->group;
        const GArray *members = otf2_find(&t->archive, OTF2_GROUPS, group)->members;
        if (is_everyone(t, members)) {
            IMPORT(t->import, CALL_Comm_dup, NUMBER(newcomm, (int64_t)comm + 1));
            continue;
        }
        IMPORT(t->import, CALL_Group_incl, NUMBER(group, 1), NUMBER(n, members->len),
               LIST(ranks, (const int64_t *)members->data, members->len), NUMBER(newgroup, 2));
        IMPORT(t->import, CALL_Comm_create_group, NUMBER(group, 2),
               NUMBER(newcomm, (int64_t)comm + 1));
        IMPORT(t->import, CALL_Group_free, NUMBER(group, 2));
    }
}

void translation_settle(struct translation *t)
{
    sim_time time = time_from_seconds((double)t->computing / t->archive.ticks_per_second);
    t->computing = 0;
    if (time > 0)
        IMPORT(t->import, TRACE_COMPUTE, NUMBER(time, time));
}

int64_t translation_request(struct translation *t, enum translation_key key, uint64_t id)
{
    GArray *spare = t->free_requests;
    int64_t number = spare->len ? g_array_index(spare, int64_t, spare->len - 1) : ++t->last_request;
    g_array_set_size(spare, MAX(spare->len, 1) - 1);
    return *translation_entry(&t->state, key, id, 0) = number;
}

void translation_wait(struct translation *t, enum translation_key key, uint64_t id)
{
    int64_t *entry = translation_entry(&t->state, key, id, 0), number = *entry;
    if (!number)
        return;
    *entry = 0;
    translation_settle(t);
    IMPORT(t->import, CALL_Wait, NUMBER(request, number));
    g_array_append_val(t->free_requests, number);
}

static void translate_event(struct translation *t, const struct otf2_event *event)
{
    if (event->time > t->clock && t->depth == 0 && !t->in_collective && !t->open_access)
        t->computing += event->time - t->clock;
    t->clock = MAX(t->clock, event->kind == OTF2_PAUSE ? event->number : event->time);
    t->recorded |= event->kind > OTF2_PAUSE;
    if (event->kind == OTF2_COLLECTIVE_BEGIN || event->kind == OTF2_COLLECTIVE ||
        event->kind == OTF2_WINDOW_COLLECTIVE)
        t->in_collective = event->kind == OTF2_COLLECTIVE_BEGIN;
    if (event->kind <= OTF2_LEAVE)
        translate_region(t, event);
    else if (event->kind == OTF2_UNMODELLED && event->what)
        import_omit(t->import, "%s", event->what);
    else if (event->kind >= OTF2_FILE_OPEN)
        translate_io(t, event);
    else if (MAX(event->bytes, event->received) > OTF2_LARGEST_SIZE)
        error_set(t->error, "its size is out of range");
    else if (event->kind >= OTF2_WINDOW_CREATE)
        translate_rma(t, event);
    else
        translate_message(t, event);
}

static bool translate_rank(struct translation *t)
{
    const GArray *events = t->archive.events;
    if (!otf2_read_events(&t->archive, t->rank, t->error))
        return false;
    map_clear(&t->state);
    g_array_set_size(t->free_requests, 0);
    t->import->rank = t->rank;
    t->region = "";
    t->in_collective = t->exchange = t->lost_requests = false;
    t->last_request = t->flushed = t->open_numbers = t->open_files = t->region_depth = t->depth = 0;
    t->computing = t->open_access = 0;
    t->clock = events->len ? g_array_index(events, struct otf2_event, 0).time : 0;
    if (!t->surveying)
        create_comms(t);
    for (unsigned i = 0; i < events->len; i++) {
        const struct otf2_event *event = &g_array_index(events, struct otf2_event, i);
        translate_event(t, event);
        if (*t->error)
            return error_prefix(t->error, "%s: rank %d, time %" G_GUINT64_FORMAT ": ",
                                t->archive.path, t->rank, event->time);
    }
    translation_settle(t);
    return true;
}

static bool translate_ranks(struct translation *t, struct import *import)
{
    t->import = import;
    for (t->rank = 0; t->rank < (int)t->archive.locations->len; t->rank++)
        if (!translate_rank(t))
            return false;
    return true;
}

/* The survey is a whole translation, whose records are thrown away. */
static bool survey(struct translation *t)
{
    FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    struct import *discarded = import_new(nowhere);
    t->surveying = true;
    bool good = translate_ranks(t, discarded);
    t->surveying = false;
    import_finish(discarded, "", NULL);
    fclose(nowhere);
    return good;
}

static void clear_comms(void *item)
{
    g_clear_pointer((GArray **)item, g_array_unref);
}

bool import_otf2(struct import *import, const char *path, GError **error)
{
    g_autoptr(GArray) comms = g_array_new(FALSE, TRUE, sizeof(GArray *));
    g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) lost = translation_new_lost_calls();
    g_autoptr(GPtrArray) totals = g_ptr_array_new_with_free_func(g_free);
    g_array_set_clear_func(comms, clear_comms);
    struct translation t = {.error = error,
                            .world = -1,
                            .used_comms = comms,
                            .free_requests = spare,
                            .lost_calls = lost,
                            .totals = totals};
    bool good = otf2_open(&t.archive, path, error);
    g_array_set_size(comms, good ? t.archive.locations->len : 0);
    import_assume(import, "OTF2 has no datatypes: data is contiguous, and time outside MPI and I/O "
                          "is computing");
    if (t.archive.all_locations->len > t.archive.locations->len)
        import_omit(import, "only the first thread of each rank is read");
    trace_writer_set(import->writer, "compute", "measured");
    good = good && survey(&t) && translate_ranks(&t, import);
    translation_report_regions(&t);
    map_clear(&t.facts);
    map_clear(&t.state);
    otf2_close(&t.archive);
    return good;
}
