<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- ARCHER2, an HPE Cray EX, with Cray MPICH 8. Fitted to measured messages and collectives.
     The measurements are EPCC's: see docs/accuracy.md. Its Lustre follows only the trends of
     checkpoints whose sizes are unknown. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="mpi.library" value="cray"/>
    <!-- Two AMD EPYC 7742. Memory is at the eight channels' peak, halved for reading and writing. -->
    <prop id="node.topology" value="pack:2 numa:4 l3:4 core:4 pu:1"/>
    <prop id="node.latency" value="100ns"/>
    <prop id="node.cross_cache_latency" value="350ns"/>
    <prop id="node.cross_region_latency" value="430ns"/>
    <prop id="node.cross_socket_latency" value="900ns"/>
    <prop id="node.cache_size" value="16MiB"/>
    <prop id="node.cache_bandwidth" value="40GBps"/>
    <prop id="node.shared_cache_bandwidth" value="46GBps"/>
    <prop id="node.copy_bandwidth" value="12GBps"/>
    <prop id="node.memory_bandwidth" value="100GBps"/>
    <prop id="node.stream_bandwidth" value="160GBps"/>
    <prop id="node.cross_socket_bandwidth" value="23GBps"/>
    <prop id="coll.reduce_bandwidth" value="3GBps"/>
    <!-- Slingshot 10: two cards of 100 Gbit/s, less their headers. -->
    <prop id="node.network_cards" value="2"/>
    <prop id="network.send_overhead" value="300ns"/>
    <prop id="network.receive_overhead" value="300ns"/>
    <prop id="p2p.fetch_time" value="750ns"/>
    <prop id="p2p.fetch_rate" value="4e6"/>
    <prop id="p2p.buffer_bandwidth" value="11GBps"/>
    <prop id="p2p.handshake_time" value="1.5us"/>
    <!-- 46 groups of 16 switches, each with 8 nodes; the machine fills 5,860 of those places. The
         number of cables, and the latency of those between groups, are assumed. -->
    <prop id="network.routing" value="adaptive"/>
    <prop id="network.switch_bandwidth" value="23.4GBps"/>
    <prop id="network.switch_latency" value="600ns"/>
    <prop id="network.global_latency" value="700ns"/>
    <cluster id="slingshot" prefix="node-" suffix="" radical="0-5887" speed="36Gf" core="128"
             bw="11.7GBps" lat="0.63us" topology="DRAGONFLY" topo_parameters="46,4;1,1;16,2;8"/>
    <zone id="lustre" routing="None">
      <prop id="fs.mount" value="/work"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.medium" value="disk"/>
      <prop id="fs.targets" value="12"/>
      <!-- The servers and the targets' figures are assumed. Some fifty disks share a target's seeks. -->
      <prop id="fs.servers" value="6"/>
      <prop id="fs.server_bandwidth" value="23.4GBps"/>
      <prop id="fs.target_bandwidth" value="6GBps"/>
      <prop id="fs.seek_time" value="250us"/>
      <!-- Checkpoints gain this much from each aggregator, and from each node. -->
      <prop id="fs.process_bandwidth" value="1GBps"/>
      <prop id="fs.file_bandwidth" value="1.6GBps"/>
    </zone>
  </zone>
</platform>
