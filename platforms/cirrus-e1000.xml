<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Cirrus at EPCC in 2024, with Lustre on an E1000's disks. Fitted to measured runs of IOR.
     The measurements are EPCC's: see docs/accuracy.md. Nodes and network are those of cirrus. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="mpi.library" value="intel"/>
    <!-- Two Xeon E5-2695 v4. -->
    <prop id="node.latency" value="350ns"/>
    <prop id="node.cross_socket_latency" value="200ns"/>
    <prop id="node.cache_size" value="45MiB"/>
    <prop id="node.cache_bandwidth" value="10GBps"/>
    <prop id="node.copy_bandwidth" value="6.2GBps"/>
    <!-- As reads from the cache show it. -->
    <prop id="node.memory_bandwidth" value="29GBps"/>
    <prop id="node.stream_bandwidth" value="58GBps"/>
    <prop id="node.cross_socket_bandwidth" value="20GBps"/>
    <!-- FDR InfiniBand in a hypercube. Ping-pongs give the nodes of a switch, and random rings the
         cables of the first two dimensions. The others are assumed. -->
    <prop id="network.send_overhead" value="400ns"/>
    <prop id="network.receive_overhead" value="400ns"/>
    <prop id="p2p.fetch_time" value="600ns"/>
    <prop id="p2p.fetch_rate" value="3.1e6"/>
    <prop id="p2p.buffer_bandwidth" value="10GBps"/>
    <prop id="p2p.handshake_time" value="1us"/>
    <prop id="network.chunk_size" value="512KiB"/>
    <prop id="network.hypercube" value="9;8,4,4,4,4"/>
    <prop id="network.switch_latency" value="0.53us"/>
    <cluster id="fabric" prefix="node-" suffix="" radical="0-279" speed="33.6Gf" core="36"
             bw="6.3GBps" lat="0.265us"/>
    <zone id="lustre" routing="None">
      <prop id="fs.mount" value="/work"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.medium" value="disk"/>
      <!-- The counts are assumed. Four nodes reach what two links carry. -->
      <prop id="fs.targets" value="8"/>
      <prop id="fs.servers" value="2"/>
      <prop id="fs.server_bandwidth" value="6.15GBps"/>
      <prop id="fs.rpc_size" value="1MiB"/>
      <!-- A target is a wide array. Its rates include its seeks, and no row shows a cache. -->
      <prop id="fs.target_bandwidth" value="3.3GBps"/>
      <prop id="fs.target_read_bandwidth" value="3.2GBps"/>
      <prop id="fs.target_latency" value="4.2ms"/>
      <prop id="fs.seek_time" value="0s"/>
      <prop id="fs.seek_latency" value="0s"/>
      <prop id="fs.commit_time" value="4ms"/>
      <prop id="fs.target_cache" value="0"/>
      <!-- A node's ranks write a shared file little faster than one of them does. -->
      <prop id="fs.process_bandwidth" value="1.18GBps"/>
      <prop id="fs.file_bandwidth" value="1.55GBps"/>
      <prop id="fs.file_read_bandwidth" value="2.4GBps"/>
    </zone>
  </zone>
</platform>
