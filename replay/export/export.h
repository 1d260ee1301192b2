/* Writes a trace in another format. */
#pragma once

#include "replay/replay.h"

/* Text is the records as they stand. */
bool export_text(const struct source *source, const char *path, GError **error);

/* The other formats show a simulation of the trace, whose events an exporter observes. */
struct run_description;
struct exporter {
    bool (*start)(const struct run_description *run, const char *path, GError **error);
    bool (*finish)(GError **error);
};

extern const struct exporter export_paje, export_perfetto, export_otf2, export_ti;

/* Has the next replay write `path`. */
void export_during_replay(const struct exporter *exporter, const char *path);
