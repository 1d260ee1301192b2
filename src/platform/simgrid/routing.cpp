/* Links and routes of a platform that SimGrid has loaded. */
#include "parts.hpp"

#include <simgrid/kernel/routing/NetZoneImpl.hpp>

#include <unordered_map>

/* Where SimGrid's XML reader is. */
extern int surf_parse_lineno;

namespace farside
{

using simgrid::kernel::resource::StandardLinkImpl;
using simgrid::kernel::routing::NetPoint;
using simgrid::kernel::routing::NetZoneImpl;
using simgrid::s4u::Link;

static std::vector<const NetPoint *> points;
static std::vector<const Link *> links;
static std::unordered_map<const StandardLinkImpl *, int> link_indices;

const char *load(const char *path, int *line)
{
    static std::string complaint;
    try {
        engine().load_platform(path);
        engine().seal_platform();
    } catch (const std::exception &failure) {
        complaint = failure.what();
        *line = surf_parse_lineno;
        return complaint.c_str();
    }
    for (const Link *each : engine().get_all_links()) {
        if (each->get_name() == "__loopback__")
            continue;
        link_indices[each->get_impl()] = link_count();
        links.push_back(each);
    }
    return nullptr;
}

bool add_point(const char *name)
{
    points.push_back(engine().netpoint_by_name_or_null(name));
    return points.back() != nullptr;
}

int link_count()
{
    return static_cast<int>(links.size());
}

simgrid_link link(int link)
{
    const Link *found = links[static_cast<size_t>(link)];
    return {found->get_cname(), found->get_bandwidth(), found->get_latency(),
            found->get_sharing_policy() != Link::SharingPolicy::FATPIPE};
}

int route(int from, int to, const int **found, double *latency)
{
    static std::vector<StandardLinkImpl *> passed;
    static std::vector<int> indices;
    passed.clear();
    indices.clear();
    *latency = 0;
    try {
        NetZoneImpl::get_global_route(points[static_cast<size_t>(from)],
                                      points[static_cast<size_t>(to)], passed, latency);
    } catch (const std::exception &) {
        return -1;
    }
    for (const StandardLinkImpl *each : passed)
        if (link_indices.count(each) > 0)
            indices.push_back(link_indices[each]);
    *found = indices.data();
    return indices.empty() && *latency == 0 ? -1 : static_cast<int>(indices.size());
}

} // namespace farside
