/* Files: their names and sizes, and their objects on targets. */
#pragma once

#include "models/storage/layout.h"
#include "models/storage/range_map.h"
#include "models/storage/volume.h"

/* A path of a volume. A removed file's records stay, for the next file of that path. */
struct file_name {
    const char *path;
    int64_t size;
    bool exists;
    bool is_as_borrowed; /* another simulation has handed it over, and this one has not used it */
    int opens;
    struct storage_file *first;    /* the present one, and the head of a list of all it has had */
    struct range_map record_locks; /* see record_lock.c */
    GSList *parts;                 /* of struct storage_file, on other disks */
    struct file_name *whole;       /* if it is such a part */
};

/* A file's part on one target. */
struct file_object {
    struct device *device;
    int64_t allocated;
    int64_t stored;        /* its size at the server */
    sim_time written_at;   /* when the target ends the last write that was confirmed */
    struct range_map kept; /* by the server; see server.c */
    struct lock_domain *locks;
    struct residence *residence; /* on a burst buffer */
    GQueue undrained;            /* likewise; see drain.c */
};

struct storage_file {
    struct file_name *name;
    struct storage_file *next;
    struct volume *volume;
    struct storage_layout layout;
    const struct layout_plan *plan;
    struct file_object *objects;
    int64_t made_end;          /* of the components whose objects have been made */
    GHashTable *known_layouts; /* see layout_lock.c */
    GHashTable *views;         /* host to struct file_view, once there are several */
    struct file_view *view;    /* the head of a list of all of them */
    bool is_announced;         /* by a file_layout_event */
    uint64_t writes_started;   /* tells a client whether others have written */
    int group_members;         /* the ranks that hold its group lock */
    struct wait_list outside_group;
};

/* The file of `path` on `volume`, laid out if it is new. */
struct storage_file *file_get(struct volume *volume, const char *path,
                              const struct storage_open *how);

/* A new record of a file that another simulation hands over. The caller gives its objects their
 * targets. What the last record has yet to write goes on its way. */
struct storage_file *file_borrow(struct volume *volume, const char *path,
                                 const struct layout_plan *plan);

/* NULL unless the model has met it, and it still exists. */
struct storage_file *file_find(const struct volume *volume, const char *path);

void file_add_part(struct file_name *whole, struct storage_file *part);

/* Takes room for a write, and grows the file. Returns false if it does not fit. */
bool file_allocate(struct storage_file *file, struct range range);

void file_set_size(struct file_name *name, int64_t size);
void file_remove(struct volume *volume, const char *path);

/* Frees the room of a file that has been removed, and that nobody has open. */
void file_release(struct file_name *name);

/* The path of a file that the model knows, or those of all that it knows at any depth below a
 * folder. The caller frees the array. */
GPtrArray *file_paths_at(const struct volume *volume, const char *path);

/* For a file or a folder. */
void file_rename(struct volume *volume, const char *path, const char *new_path);
