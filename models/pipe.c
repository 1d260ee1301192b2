#include "models/pipe.h"

#include "base/pool.h"

static struct pool short_routes = {sizeof(struct route) + ROUTE_SHORT * sizeof(struct pipe *),
                                   NULL};

struct route *route_new(int room)
{
    struct route *route = room <= ROUTE_SHORT
                              ? pool_take(&short_routes)
                              : g_malloc(sizeof *route + (size_t)room * sizeof(struct pipe *));
    *route = (struct route){.references = 1};
    return route;
}

void route_release(struct route *route)
{
    if (--route->references > 0)
        return;
    if (route->pipe_count + route->back_count <= ROUTE_SHORT)
        pool_give(&short_routes, route);
    else
        g_free(route);
}
