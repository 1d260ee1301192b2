/* The formats that can be read. Each importer keeps no state outside its arguments, and fails with
 * the file, the place and the cause. `error` must not be NULL. */
#pragma once

#include "replay/import/import.h"
#include "replay/import/lines.h"

/* The first word of a text trace. */
#define TEXT_TRACE_WORD "farside-trace"

/* What it may say about its run. */
#define TEXT_TRACE_PROPERTIES \
    "name", "outcome", "compute", "platform", "platform_xml", "set", "hint", "ranks_per_node", \
        "place", "warning", "host_speed"

typedef bool importer(struct import *import, const char *path, GError **error);

importer import_text;
importer import_ti;        /* SMPI's index, or one of the files that it lists */
importer import_otf2;      /* the anchor file */
importer import_dxt;       /* what darshan-dxt-parser prints */
importer import_recording; /* the folder that the recorder fills */
