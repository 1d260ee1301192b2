#include "models/storage/layout_plan.h"

#include "base/message.h"

#include <inttypes.h>

static int count_of(const struct filesystem *filesystem, const struct setstripe_part *part,
                    int otherwise)
{
    int64_t targets = filesystem->settings.fs_targets;
    if (part->on_mdt || part->targets)
        return part->on_mdt ? 1 : (int)part->targets->len;
    int64_t wanted = part->count < 0 ? -part->count * targets : part->count;
    return wanted == 0 ? otherwise
                       : (int)MIN(wanted, part->overstripe ? SETSTRIPE_MOST_STRIPES : targets);
}

/* A default size gives way to the largest power of two with which the component ends. */
static int64_t size_of(const struct setstripe_part *part, int64_t otherwise)
{
    if (part->size > 0)
        return part->size;
    return part->end == INT64_MAX || part->end % otherwise == 0 ? otherwise
                                                                : part->end & -part->end;
}

static bool check_targets(const struct filesystem *filesystem, const struct setstripe_part *part,
                          GError **error)
{
    int highest = part->first_target, last = (int)filesystem->settings.fs_targets - 1;
    for (unsigned i = 0; part->targets && i < part->targets->len; i++)
        highest = MAX(highest, g_array_index(part->targets, int, i));
    return highest <= last || error_set(error, "%s has no target %d; they are numbered 0 to %d",
                                        filesystem->mount, highest, last);
}

static void put_size(GString *text, const char *option, int64_t size)
{
    int power = 0;
    for (; power < 5 && size % 1024 == 0; power++)
        size /= 1024;
    g_string_append_printf(text, " %s %" PRId64 "%.*s", option, size, power > 0, &" KMGTP"[power]);
}

static void put_component(GString *text, const struct filesystem *filesystem,
                          const struct layout_component *component, struct plan_targets targets)
{
    if (component->on_mdt) {
        g_string_append(text, " -L mdt");
        return;
    }
    bool overstripes = component->stripe_count > filesystem->settings.fs_targets;
    g_string_append_printf(text, " -%c %d", overstripes ? 'C' : 'c', component->stripe_count);
    if (component->stripe_size > 0)
        put_size(text, "-S", component->stripe_size);
    for (unsigned i = 0; targets.list && i < targets.list->len; i++)
        g_string_append_printf(text, "%s%d", i ? "," : " -o ", g_array_index(targets.list, int, i));
    if (!targets.list && targets.first >= 0)
        g_string_append_printf(text, " -i %d", targets.first);
}

/* Takes the arrays. The components still have the ends that were asked for. */
static struct layout_plan *finish_plan(const struct filesystem *filesystem, GArray *components,
                                       GArray *targets, bool is_progressive)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct layout_component *last = NULL;
    for (unsigned i = 0; i < components->len; i++) {
        last = &g_array_index(components, struct layout_component, i);
        if (is_progressive && component_is_last(last))
            g_string_append(text, " -E eof");
        else if (is_progressive)
            put_size(text, "-E", last->end);
        put_component(text, filesystem, last, g_array_index(targets, struct plan_targets, i));
    }
    g_assert(last);
    struct layout_plan *plan = g_new(struct layout_plan, 1);
    *plan =
        (struct layout_plan){{filesystem->type->name, last->stripe_size, last->stripe_count, NULL},
                             (struct plan_targets *)g_array_free(targets, FALSE),
                             last->end,
                             g_intern_string(text->str + 1),
                             LAYOUT_OF_FOLDER};
    last->end = INT64_MAX;
    plan->layout.components = (struct layout_component *)g_array_free(components, !is_progressive);
    return plan;
}

/* Lustre cuts a component on the metadata server to that server's limit. */
static int64_t end_of(const struct filesystem *filesystem, const struct setstripe_part *part)
{
    int64_t limit = filesystem->settings.fs_mdt_stripe_limit / SETSTRIPE_UNIT * SETSTRIPE_UNIT;
    if (!part->on_mdt || part->end <= limit)
        return part->end;
    message_warn_once("a component with -L mdt is cut to fs.mdt_stripe_limit, %" PRId64 " KiB",
                      limit >> 10);
    return limit;
}

/* Lustre gives a component no more objects than this, unless it asks for all the targets. */
static int64_t stripes_in(const struct layout_component *component)
{
    return component_is_last(component)
               ? INT64_MAX
               : (component->end - component->begin - 1) / component->stripe_size + 1;
}

static struct layout_plan *plan_of_parts(const struct filesystem *filesystem,
                                         const struct setstripe_part *parts, unsigned count,
                                         struct storage_layout defaults, bool is_progressive)
{
    GArray *components = g_array_new(FALSE, FALSE, sizeof(struct layout_component));
    GArray *targets = g_array_new(FALSE, FALSE, sizeof(struct plan_targets));
    struct layout_component before = {0};
    for (const struct setstripe_part *part = parts; part < parts + count; part++) {
        int64_t end = end_of(filesystem, part);
        if (end == 0)
            continue;
        before = (struct layout_component){before.end,
                                           end,
                                           part->on_mdt ? end : size_of(part, defaults.stripe_size),
                                           count_of(filesystem, part, defaults.stripe_count),
                                           component_end_object(&before),
                                           part->on_mdt};
        if (part->count >= 0 && !part->targets)
            before.stripe_count = (int)MIN(before.stripe_count, stripes_in(&before));
        struct plan_targets chosen = {part->first_target,
                                      part->targets ? g_array_ref(part->targets) : NULL};
        g_array_append_val(components, before);
        g_array_append_val(targets, chosen);
    }
    return finish_plan(filesystem, components, targets, is_progressive);
}

static struct storage_layout layout_of_settings(const struct filesystem *filesystem)
{
    bool is_striped = filesystem->type->striping != STRIPING_NONE;
    return (struct storage_layout){.stripe_size =
                                       is_striped ? filesystem->settings.fs_stripe_size : 0,
                                   .stripe_count = (int)filesystem->settings.fs_stripe_count};
}

const struct layout_plan *layout_plan_new(const struct filesystem *filesystem,
                                          const struct setstripe *request,
                                          const struct layout_plan *above, GError **error)
{
    const struct setstripe_part *parts = (struct setstripe_part *)request->parts->data;
    unsigned count = request->parts->len;
    for (unsigned i = 0; i < count; i++)
        if (!check_targets(filesystem, &parts[i], error))
            return NULL;
    if (count == 1 && end_of(filesystem, parts) == 0) {
        error_set(error, "fs.mdt_stripe_limit leaves its files no room; add -E eof");
        return NULL;
    }
    bool inherits = above && !above->layout.components && !request->is_progressive;
    return plan_of_parts(filesystem, parts, count,
                         inherits ? above->layout : layout_of_settings(filesystem),
                         request->is_progressive);
}

const struct layout_plan *layout_plan_plain(struct filesystem *filesystem,
                                            const struct storage_open *hints)
{
    struct setstripe_part part = {.end = INT64_MAX, .first_target = -1};
    if (hints) {
        part.size = hints->stripe_size;
        part.count = hints->stripe_count;
        part.overstripe = hints->overstripe && filesystem->type->has_lfs_layouts;
    }
    if (!filesystem->plain_plans)
        filesystem->plain_plans = g_hash_table_new(g_str_hash, g_str_equal);
    enum layout_source source = !hints          ? LAYOUT_OF_SETTINGS
                                : hints->append ? LAYOUT_OF_APPEND
                                                : LAYOUT_OF_HINTS;
    char key[64];
    g_snprintf(key, sizeof key, "%" PRId64 " %d %d %d", part.size, part.count, part.overstripe,
               (int)source);
    struct layout_plan *plan = g_hash_table_lookup(filesystem->plain_plans, key);
    if (!plan) {
        plan = plan_of_parts(filesystem, &part, 1, layout_of_settings(filesystem), false);
        plan->source = source;
        g_hash_table_insert(filesystem->plain_plans, g_strdup(key), plan);
    }
    return plan;
}

/* A piece is its size and its bytes. */
static void save(GByteArray *bytes, const void *piece, size_t size)
{
    g_byte_array_append(bytes, (const void *)&size, sizeof size);
    g_byte_array_append(bytes, piece, (unsigned)size);
}

static size_t component_count(const struct layout_plan *plan)
{
    const struct layout_component *first = plan->layout.components;
    return first ? (size_t)(component_at(first, INT64_MAX) - first) + 1 : 0;
}

void layout_plan_save(const struct layout_plan *plan, GByteArray *bytes)
{
    size_t count = component_count(plan);
    save(bytes, plan, sizeof *plan);
    save(bytes, plan->layout.type, strlen(plan->layout.type) + 1);
    save(bytes, plan->text, strlen(plan->text) + 1);
    save(bytes, plan->layout.components, count * sizeof *plan->layout.components);
    save(bytes, plan->targets, MAX(count, 1) * sizeof *plan->targets);
    for (size_t i = 0; i < MAX(count, 1); i++) {
        const GArray *list = plan->targets[i].list;
        if (list)
            save(bytes, list->data, list->len * sizeof(int));
    }
}

/* NULL for an empty piece. */
static void *load(const uint8_t **at, size_t *size)
{
    memcpy(size, *at, sizeof *size);
    *at += sizeof *size + *size;
    return g_memdup2(*at - *size, *size);
}

static const char *load_text(const uint8_t **at)
{
    g_autofree char *text = load(at, &(size_t){0});
    return g_intern_string(text);
}

struct layout_plan *layout_plan_load(const uint8_t **at)
{
    size_t size;
    struct layout_plan *plan = load(at, &size);
    plan->layout.type = load_text(at);
    plan->text = load_text(at);
    plan->layout.components = load(at, &size);
    plan->targets = load(at, &size);
    for (size_t i = 0; i < MAX(component_count(plan), 1); i++) {
        if (!plan->targets[i].list)
            continue;
        g_autofree int *list = load(at, &size);
        plan->targets[i].list = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)), list,
                                                    (unsigned)(size / sizeof(int)));
    }
    return plan;
}
