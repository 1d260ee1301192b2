<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- LUMI's GPU nodes, with Cray MPICH 8 and buffers in host memory. Fitted to measured collectives.
     The measurements are PICO's, with one rank on each node: see docs/accuracy.md. The file system
     was not measured, so there is none. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="mpi.library" value="cray"/>
    <!-- One AMD EPYC 7A53. But for reductions these are assumed, from ARCHER2's older EPYC. -->
    <prop id="node.topology" value="pack:1 numa:4 l3:2 core:8 pu:1"/>
    <prop id="node.latency" value="100ns"/>
    <prop id="node.cross_cache_latency" value="350ns"/>
    <prop id="node.cross_region_latency" value="430ns"/>
    <prop id="node.cache_size" value="32MiB"/>
    <prop id="node.cache_bandwidth" value="40GBps"/>
    <prop id="node.shared_cache_bandwidth" value="92GBps"/>
    <prop id="node.copy_bandwidth" value="12GBps"/>
    <prop id="node.memory_bandwidth" value="100GBps"/>
    <prop id="node.stream_bandwidth" value="160GBps"/>
    <prop id="node.memory" value="512GiB"/>
    <prop id="coll.reduce_bandwidth" value="5.3GBps"/>
    <!-- Slingshot 11: four cards of 200 Gbit/s. They hang on the GPUs, and bw is what one reached
         from host memory, sending and receiving at once. They match and answer messages themselves. -->
    <prop id="node.network_cards" value="4"/>
    <prop id="network.send_overhead" value="800ns"/>
    <prop id="network.receive_overhead" value="800ns"/>
    <prop id="p2p.fetch_time" value="2.1us"/>
    <prop id="p2p.fetch_rate" value="4e6"/>
    <prop id="p2p.buffer_bandwidth" value="unlimited"/>
    <prop id="p2p.handshake_time" value="0s"/>
    <prop id="p2p.progress" value="hardware"/>
    <!-- 24 groups of 32 switches, each with 4 nodes; the machine fills 2,978 of those places. The
         cables are assumed, and so is how the scheduler scatters a job. -->
    <prop id="network.routing" value="adaptive"/>
    <prop id="network.switch_bandwidth" value="23.4GBps"/>
    <prop id="network.switch_latency" value="350ns"/>
    <prop id="network.global_latency" value="700ns"/>
    <prop id="network.global_cables" value="spread"/>
    <prop id="network.scatter" value="0.85"/>
    <cluster id="slingshot" prefix="node-" suffix="" radical="0-3071" speed="32Gf" core="64"
             bw="6.5GBps" lat="0.86us" topology="DRAGONFLY" topo_parameters="24,4;1,1;32,1;4"/>
  </zone>
</platform>
