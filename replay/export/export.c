#include "replay/export/export.h"

#include "summary/observer.h"

static const struct exporter *chosen;
static const char *destination;

void export_during_replay(const struct exporter *exporter, const char *path)
{
    chosen = exporter;
    destination = path;
}

static bool start(const struct run_description *run, GError **error)
{
    return !chosen || chosen->start(run, destination, error);
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)run, (void)result;
    return !chosen || chosen->finish(error);
}

OBSERVER(export, 61, start, finish);
