#include "models/storage/allocator.h"

#include "models/storage/client.h"
#include "models/storage/layout_plan.h"
#include "models/storage/metadata.h"

/* Neighbouring targets are on different servers, so a file's objects are too. Each round begins one
 * target later, unless the count shifts it so anyway: or else all files would begin on a few. */
static int take_turn(struct volume *volume, int count)
{
    int targets = volume->target_count;
    struct placing *placing = volume_placing(volume);
    if (placing->next_target >= targets) {
        placing->next_target %= targets;
        placing->round_shift =
            (placing->round_shift + (count > 1 && targets % count != 1)) % targets;
    }
    int first = placing->next_target + placing->round_shift;
    placing->next_target += count;
    return first;
}

/* Without `takes_turn`, the objects do not exist yet, and their targets only stand in. */
static void deal(struct storage_file *file, int first_object, int count, struct plan_targets wanted,
                 bool takes_turn)
{
    struct volume *volume = file->volume;
    int first = wanted.first;
    if (first < 0 && !wanted.list)
        first = takes_turn ? take_turn(volume, count)
                           : volume_placing(volume)->next_target + first_object;
    for (int i = 0; i < count; i++) {
        int target =
            wanted.list ? g_array_index(wanted.list, int, i) : (first + i) % volume->target_count;
        file->objects[first_object + i].device = &volume->targets[target];
    }
}

static void deal_component(struct storage_file *file, const struct layout_component *component,
                           bool takes_turn)
{
    struct volume *volume = file->volume;
    if (component->on_mdt)
        file->objects[0].device = volume_mdt(volume, metadata_server_of(volume, file->name->path));
    else
        deal(file, component->first_object, component->stripe_count,
             file->plan->targets[component - file->layout.components], takes_turn);
}

void allocator_begin(struct storage_file *file)
{
    const struct layout_component *component = file->layout.components;
    if (!component) {
        deal(file, 0, file->layout.stripe_count, file->plan->targets[0], true);
    } else {
        deal_component(file, component, true);
        while (!component_is_last(component))
            deal_component(file, ++component, false);
    }
    allocator_begin_again(file);
}

void allocator_begin_again(struct storage_file *file)
{
    file->made_end = file->layout.components ? file->layout.components->end : INT64_MAX;
}

/* As by an earlier file of the name. */
static bool is_in_use(const struct storage_file *file, const struct layout_component *component)
{
    for (int i = component->first_object; i < component_end_object(component); i++) {
        if (file->objects[i].residence)
            return true;
        for (const struct file_view *view = file->view; view; view = view->next)
            if (view->streams[i])
                return true;
    }
    return false;
}

void allocator_reach(struct storage_file *file, int64_t size)
{
    while (file->made_end < size) {
        const struct layout_component *next = component_at(file->layout.components, file->made_end);
        if (!is_in_use(file, next))
            deal_component(file, next, true);
        file->made_end = next->end;
    }
}
