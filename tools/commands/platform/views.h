/* A platform as people look at it. */
#pragma once

#include "platform/platform.h"

/* Appends the nodes, topology and bisection bandwidth of each cluster. */
void view_clusters(const struct platform *platform, GString *text);

void view_links(const struct platform *platform, GString *text);

/* "fat tree of 2 levels, ...", which the caller frees. */
char *view_topology(const struct platform_cluster *cluster);

/* A drawing, with `file_systems` as its caption. The caller frees it. */
char *view_svg(const struct platform *platform, const char *file_systems);

void warn_of_missing_routes(const struct platform *platform);

static inline const char *view_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
