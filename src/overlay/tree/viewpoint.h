/* Which layer holds each folder, for one process or one node. */
#pragma once

#include "overlay/tree/layer.h"

struct viewpoint;

/* `layer` holds everything but the kernel's own folders. A viewpoint lasts as long as the view. */
struct viewpoint *viewpoint_new(struct layer *layer);

void viewpoint_mount(struct viewpoint *viewpoint, const char *folder, struct layer *layer);

/* Whether a path is in the kernel's own folders, which no layer holds. */
bool viewpoint_is_kernels(const char *path);

/* The layer that holds what is in the folder `path`. */
struct layer *viewpoint_layer(const struct viewpoint *viewpoint, const char *path);

/* Where a layer has put an original, or NULL if it is where the host has it. */
const struct position *viewpoint_position(const struct viewpoint *viewpoint, const char *original);

/* Its path as the program sees it, or last saw it. `removed` may be NULL. */
char *viewpoint_path(const struct viewpoint *viewpoint, const char *original, bool *removed);
