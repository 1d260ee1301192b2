/* Flows in SimGrid's max-min solver. Farside has routes that SimGrid knows nothing of, such as
 * those to storage servers, so every flow runs between the same two hosts, in a zone that answers
 * with the route of the flow being started. */
#include "parts.hpp"

#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>

#include <cmath>
#include <unordered_map>

namespace farside
{

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/* The solver sums 1 / latency over a link's flows, takes each term off again, and must be left with
 * less than its precision, 1e-9, or it crashes. In seconds the terms are so large that rounding
 * alone leaves more. So it is told latencies in tenths of a microsecond, and what depends on them
 * is scaled to match. */
constexpr double latency_scale = 1e7;

class FlowZone : public routing::NetZoneImpl
{
  public:
    explicit FlowZone(const NetZoneImpl *root) : NetZoneImpl("farside-flows")
    {
        set_network_model(root->get_network_model());
        set_cpu_pm_model(root->get_cpu_pm_model());
        set_cpu_vm_model(root->get_cpu_vm_model());
        set_disk_model(root->get_disk_model());
        set_host_model(root->get_host_model());
        source = get_iface()->create_host("farside-source", 1.0)->seal();
        sink = get_iface()->create_host("farside-sink", 1.0)->seal();
    }

    void prepare(const simgrid_flow *flow)
    {
        set_links(forth, flow->hops, flow->hop_count);
        set_links(back, flow->hops_back, flow->hop_back_count);
        latency = flow->latency * latency_scale;
        latency_factor = flow->latency_factor / latency_scale;
    }

    s4u::Host *source, *sink;
    double latency_factor = 1;

  private:
    using Links = std::vector<simgrid::kernel::resource::StandardLinkImpl *>;

    void set_links(Links &route, const simgrid_hop *hops, int count)
    {
        route.clear();
        for (const simgrid_hop *hop = hops; hop < hops + count; hop++) {
            s4u::Link *&link = links[hop->id];
            if (link == nullptr)
                link = get_iface()
                           ->create_link("farside-" + std::to_string(hop->id), hop->bandwidth)
                           ->set_sharing_policy(hop->shared ? s4u::Link::SharingPolicy::SHARED
                                                            : s4u::Link::SharingPolicy::FATPIPE)
                           ->seal();
            route.push_back(link->get_impl());
        }
    }

    void get_local_route(const routing::NetPoint *from, const routing::NetPoint * /*to*/,
                         routing::Route *into, double *total_latency) override
    {
        into->link_list_ = from == source->get_netpoint() ? forth : back;
        if (total_latency != nullptr)
            *total_latency += latency;
    }

    std::unordered_map<int, s4u::Link *> links;
    Links forth, back;
    double latency = 0;
};

static FlowZone *zone;
static std::vector<s4u::CommPtr> comms;
static std::vector<void *> tags;

void flows_run(const simgrid_sharing *sharing, void (*body)())
{
    SignalKeeper keeper;
    if (engine().get_netzone_root() == nullptr)
        s4u::create_full_zone("farside-root")->seal();
    s4u::Engine::set_config("network/crosstraffic", sharing->cross_traffic);
    s4u::Engine::set_config("network/TCP-gamma", sharing->tcp_window * latency_scale);
    s4u::Engine::set_config("network/weight-S", sharing->weight_bytes * latency_scale);
    if (zone == nullptr)
        zone = new FlowZone(engine().get_netzone_root()->get_impl());
    zone->get_iface()->get_network_model()->set_lat_factor_cb(
        [](double, const s4u::Host *, const s4u::Host *, const std::vector<s4u::Link *> &,
           const std::unordered_set<s4u::NetZone *> &) { return zone->latency_factor; });
    s4u::Actor::create("farside", zone->source, [&keeper, body] {
        keeper.restore();
        body();
        for (const s4u::CommPtr &comm : comms)
            comm->cancel();
        comms.clear();
        tags.clear();
    });
    engine().run();
}

void flow_start(const simgrid_flow *flow)
{
    zone->prepare(flow);
    comms.push_back(s4u::Comm::sendto_async(zone->source, zone->sink,
                                            static_cast<uint64_t>(std::round(flow->bytes))));
    tags.push_back(flow->tag);
}

void *flow_wait(double timeout, double *waited)
{
    double start = s4u::Engine::get_clock();
    ssize_t index = s4u::Comm::wait_any_for(comms, timeout);
    *waited = s4u::Engine::get_clock() - start;
    if (index < 0)
        return nullptr;
    void *tag = tags[static_cast<size_t>(index)];
    comms.erase(comms.begin() + index);
    tags.erase(tags.begin() + index);
    return tag;
}

} // namespace farside
