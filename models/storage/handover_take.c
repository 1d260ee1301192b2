/* Puts the file systems into the state that another simulation has written down. */
#include "event/storage.h"
#include "models/storage/cache.h"
#include "models/storage/drain.h"
#include "models/storage/extent_lock.h"
#include "models/storage/handover.h"
#include "models/storage/layout_plan.h"
#include "models/storage/mount.h"
#include "models/storage/sharing.h"
#include "models/storage/writeback.h"

struct taker {
    const uint8_t *at;
    struct volume *volume;
    GPtrArray *plans, *files; /* by number */
};

static const char *take_path(struct taker *taker)
{
    const char *path = g_intern_string((const char *)taker->at);
    taker->at += strlen(path) + 1;
    return path;
}

static struct volume *volume_by_id(struct volume_id id)
{
    return volume_of(mount_filesystem_at(id.filesystem), id.host);
}

static void take_file(struct taker *taker, const struct note *note)
{
    const char *path = take_path(taker);
    struct storage_file *file =
        file_borrow(taker->volume, path, taker->plans->pdata[note->of_file.plan]);
    file->name->size = note->of_file.size;
    file->made_end = note->of_file.made_end;
    g_ptr_array_add(taker->files, file);
}

static void take_part(struct storage_file *part, struct volume_id id)
{
    const struct storage_file *whole = file_find(volume_by_id(id), part->name->path);
    if (whole)
        file_add_part(whole->name, part);
}

static void take_object(struct file_object *object, struct device *device, const struct note *note)
{
    object->device = device;
    object->stored = note->of_object.stored;
    object->written_at = MAX(note->of_object.written_at - storage_sharing.origin, 0);
    object->allocated = note->of_object.allocated;
    device->used += object->allocated;
    residence_adopt(object, note->of_object.behind_end);
}

static void take_booked(struct device *device, struct booked_write write)
{
    sim_time now = engine_now();
    sim_time start = MAX(write.start - storage_sharing.origin, now);
    sim_time end = MAX(write.end - storage_sharing.origin, now);
    device_use_event_emit(&(struct device_use_event){device->id, device->facts.name, true,
                                                     write.bytes, start, end, now, write.seeks});
    server_hold_until(device, write.bytes, end);
}

static void take_awaited(struct stream *stream, struct range range, struct booked_request booked)
{
    booked.written_at -= storage_sharing.origin;
    booked.confirmed_at -= storage_sharing.origin;
    if (booked.op == STORAGE_WRITE)
        writeback_adopt_request(stream, range, booked);
    else
        cache_adopt_request(stream, range, booked);
}

static void take_about_stream(struct storage_file *file, const struct note *note)
{
    struct stream *stream =
        stream_of(view_of(file, (struct place){note->host, 0, -1}), note->object);
    if (note->kind == NOTE_STREAM) {
        stream->known_size = note->of_stream.known_size;
        stream->writes = note->of_stream.is_uncommitted;
    } else if (note->kind == NOTE_LOCK) {
        extent_lock_adopt(stream, note->range, note->of_lock.write, note->of_lock.last_use);
    } else if (note->kind == NOTE_CACHED) {
        cache_keep(stream, note->range);
    } else if (note->kind == NOTE_AWAITED) {
        take_awaited(stream, note->range, note->request);
    } else {
        file->name->is_as_borrowed = false;
        writeback_adopt(stream, note->range, note->is_sent);
    }
}

static void take_undrained(const struct taker *taker, const struct note *note)
{
    struct storage_file *file = note->file >= 0 ? taker->files->pdata[note->file] : NULL;
    if (file)
        file->name->is_as_borrowed = false;
    drain_adopt(volume_device(volume_by_id(note->volume), note->target),
                (struct undrained){file ? &file->objects[note->object] : NULL, note->range.begin,
                                   range_length(note->range)});
}

static void take_about_file(const struct taker *taker, const struct note *note)
{
    struct storage_file *file = taker->files->pdata[note->file];
    struct file_object *object = &file->objects[note->object];
    if (note->kind == NOTE_PART)
        take_part(file, note->volume);
    else if (note->kind == NOTE_OBJECT)
        take_object(object, volume_device(file->volume, note->target), note);
    else if (note->kind == NOTE_KEPT)
        page_cache_keep(&object->device->cache, &object->kept, note->range);
    else if (note->kind == NOTE_RESIDENT)
        residence_adopt_block(object, note->block);
    else
        take_about_stream(file, note);
}

static void take_note(struct taker *taker, const struct note *note)
{
    switch (note->kind) {
    case NOTE_VOLUME:
        taker->volume = volume_by_id(note->volume);
        break;
    case NOTE_PLAN:
        g_ptr_array_add(taker->plans, layout_plan_load(&taker->at));
        break;
    case NOTE_GONE:
        file_remove(taker->volume, take_path(taker));
        break;
    case NOTE_FILE:
        take_file(taker, note);
        break;
    case NOTE_UNDRAINED:
        take_undrained(taker, note);
        break;
    case NOTE_BOOKED:
        take_booked(volume_device(taker->volume, note->target), note->booked);
        break;
    default:
        take_about_file(taker, note);
    }
}

void storage_take_over(const void *bytes, size_t size)
{
    g_autoptr(GPtrArray) plans = g_ptr_array_new(), files = g_ptr_array_new();
    struct taker taker = {bytes, NULL, plans, files};
    while (taker.at < (const uint8_t *)bytes + size) {
        struct note note;
        memcpy(&note, taker.at, sizeof note);
        taker.at += sizeof note;
        take_note(&taker, &note);
    }
}
