<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- ARCHER, a Cray XC30, with Cray MPICH and Lustre. Fitted to measured checkpoints, IOR and mdtest.
     The measurements are EPCC's: see docs/accuracy.md. Nodes and network have nominal figures, from
     EPCC's description of the hardware and the library's profile. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="mpi.library" value="cray"/>
    <!-- Two Xeon E5-2697 v2. Memory is at its peak of 59 GB/s, halved for reading and writing. The
         latencies, the cores' rates and the link between the sockets are assumed. -->
    <prop id="node.latency" value="200ns"/>
    <prop id="node.cross_socket_latency" value="300ns"/>
    <prop id="node.cache_size" value="30MiB"/>
    <prop id="node.cache_bandwidth" value="10GBps"/>
    <prop id="node.copy_bandwidth" value="6GBps"/>
    <prop id="node.memory_bandwidth" value="29GBps"/>
    <prop id="node.stream_bandwidth" value="46GBps"/>
    <prop id="node.cross_socket_bandwidth" value="18GBps"/>
    <prop id="node.memory" value="64GiB"/>
    <!-- Aries: 13 groups of 6 chassis, each with 16 routers of 4 nodes. The machine filled 4,920 of
         those places. The rates and latencies are assumed, as for hazel-hen, and so are the eager
         limit and how the scheduler scatters a job. -->
    <prop id="p2p.eager_limit" value="8KiB"/>
    <prop id="network.send_overhead" value="300ns"/>
    <prop id="network.receive_overhead" value="300ns"/>
    <prop id="network.routing" value="adaptive"/>
    <prop id="network.switch_bandwidth" value="5.25GBps"/>
    <prop id="network.switch_latency" value="100ns"/>
    <prop id="network.global_bandwidth" value="4.7GBps"/>
    <prop id="network.global_latency" value="300ns"/>
    <prop id="network.global_cables" value="spread"/>
    <prop id="network.chunk_size" value="512KiB"/>
    <prop id="network.scatter" value="0.5"/>
    <cluster id="aries" prefix="node-" suffix="" radical="0-4991" speed="21.6Gf" core="24"
             bw="6.5GBps" lat="0.4us" topology="DRAGONFLY" topo_parameters="13,28;6,3;16,1;4"/>
    <zone id="lustre" routing="None">
      <prop id="fs.mount" value="/work"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.medium" value="disk"/>
      <prop id="fs.targets" value="48"/>
      <prop id="fs.servers" value="12"/>
      <!-- The number and rate of the routers are assumed. No row is limited by them. -->
      <prop id="fs.routers" value="12"/>
      <prop id="fs.router_bandwidth" value="6.3GBps"/>
      <prop id="fs.stripe_count" value="4"/>
      <prop id="fs.rpc_size" value="1MiB"/>
      <!-- What other jobs left of the servers and targets. The rates include their seeks. -->
      <prop id="fs.server_bandwidth" value="700MBps"/>
      <prop id="fs.target_bandwidth" value="400MBps"/>
      <prop id="fs.target_read_bandwidth" value="240MBps"/>
      <prop id="fs.seek_time" value="0s"/>
      <prop id="fs.seek_latency" value="0s"/>
      <!-- With 8 requests in flight, one node gets less from a target than several do. -->
      <prop id="fs.target_latency" value="32ms"/>
      <prop id="fs.commit_time" value="3ms"/>
      <prop id="fs.target_cache" value="4GiB"/>
      <prop id="fs.process_bandwidth" value="730MBps"/>
      <prop id="fs.file_bandwidth" value="730MBps"/>
      <prop id="fs.dirty_limit" value="256MiB"/>
      <prop id="fs.client_dirty_limit" value="16GiB"/>
      <prop id="fs.read_cache" value="32GiB"/>
      <prop id="fs.read_ahead" value="40MiB"/>
      <!-- Rates grow with the nodes as if each had one request under way. -->
      <prop id="fs.metadata_in_flight" value="1"/>
      <prop id="fs.changes_in_flight" value="1"/>
      <prop id="fs.metadata_threads" value="5"/>
      <prop id="fs.create_time" value="340us"/>
      <prop id="fs.open_time" value="265us"/>
      <prop id="fs.close_time" value="100us"/>
      <prop id="fs.stat_time" value="265us"/>
      <prop id="fs.unlink_time" value="1.4ms"/>
    </zone>
  </zone>
</platform>
