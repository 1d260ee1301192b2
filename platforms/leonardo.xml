<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Leonardo's booster, with Open MPI 4.1 and buffers in host memory. Nominal figures.
     They are from CINECA's description of the hardware and the library's profile alone: nothing is
     fitted or validated. It has no file system here. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="mpi.library" value="openmpi"/>
    <!-- One Xeon Platinum 8358. Memory is at the eight channels' peak, halved for reading and
         writing. The cores' rates are assumed. -->
    <prop id="node.sockets" value="1"/>
    <prop id="node.cache_size" value="48MiB"/>
    <prop id="node.cache_bandwidth" value="14GBps"/>
    <prop id="node.copy_bandwidth" value="8GBps"/>
    <prop id="node.memory_bandwidth" value="100GBps"/>
    <prop id="node.stream_bandwidth" value="160GBps"/>
    <prop id="node.memory" value="512GiB"/>
    <prop id="coll.reduce_bandwidth" value="5GBps"/>
    <!-- Four InfiniBand ports of 100 Gbit/s, less their headers. UCX stripes over two by default. -->
    <prop id="node.network_cards" value="4"/>
    <prop id="network.rails" value="2"/>
    <!-- A fat tree stands in for the dragonfly+: 20 cells of 18 leaves, each with 10 nodes, and cables
         of 200 Gbit/s. The machine fills 3,456 of those places. The shape, the latencies and how the
         scheduler scatters a job are assumed. -->
    <prop id="network.routing" value="adaptive"/>
    <prop id="network.switch_bandwidth" value="23.4GBps"/>
    <prop id="network.switch_latency" value="150ns"/>
    <prop id="network.global_latency" value="200ns"/>
    <prop id="network.scatter" value="0.85"/>
    <cluster id="hdr" prefix="node-" suffix="" radical="0-3599" speed="83.2Gf" core="32"
             bw="11.7GBps" lat="0.4us" topology="FAT_TREE" topo_parameters="3;10,18,20;1,18,18;1,1,1"/>
  </zone>
</platform>
