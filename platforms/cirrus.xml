<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Cirrus at EPCC, with HPE MPT and Lustre. Fitted to measured messages and checkpoints.
     The measurements are EPCC's: see docs/accuracy.md. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- Bandwidth grows with the nodes as under ROMIO's generic driver, not its Lustre driver. -->
    <prop id="io.strategy" value="romio"/>
    <prop id="io.piece_time" value="145ns"/>
    <prop id="mpi.library" value="mpt"/>
    <!-- Two Xeon E5-2695 v4. -->
    <prop id="node.latency" value="350ns"/>
    <prop id="node.cross_socket_latency" value="200ns"/>
    <prop id="node.cache_size" value="45MiB"/>
    <prop id="node.cache_bandwidth" value="10GBps"/>
    <prop id="node.copy_bandwidth" value="7GBps"/>
    <prop id="node.memory_bandwidth" value="20GBps"/>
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
      <prop id="fs.mount" value="/lustre"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.targets" value="14"/>
      <prop id="fs.server_bandwidth" value="6.3GBps"/>
      <prop id="fs.stripe_count" value="1"/>
      <prop id="fs.stripe_size" value="1MiB"/>
      <!-- Requests as in older Lustre clients. What is still cached at the close is not waited for. -->
      <prop id="fs.rpc_size" value="1MiB"/>
      <prop id="fs.dirty_limit" value="64MiB"/>
      <prop id="fs.target_bandwidth" value="630MBps"/>
      <prop id="fs.interleave_penalty" value="0.094"/>
      <prop id="fs.process_bandwidth" value="830MBps"/>
      <prop id="fs.commit_time" value="450us"/>
    </zone>
  </zone>
</platform>
