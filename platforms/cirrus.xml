<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Cirrus at EPCC: 280 nodes, FDR InfiniBand and Lustre. Fitted to measured checkpoints.
     The measurements are EPCC's: see docs/accuracy.md. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- Bandwidth grows with the nodes as under ROMIO's generic driver, not its Lustre driver. -->
    <prop id="io.strategy" value="romio"/>
    <prop id="io.piece_time" value="250ns"/>
    <prop id="network.send_overhead" value="400ns"/>
    <prop id="network.receive_overhead" value="400ns"/>
    <prop id="network.chunk_size" value="512KiB"/>
    <prop id="node.copy_bandwidth" value="7GBps"/>
    <!-- A tapered tree stands in for the hypercube, which the format cannot describe. -->
    <cluster id="fabric" prefix="node-" suffix="" radical="0-279" speed="33.6Gf" core="36"
             bw="6.3GBps" lat="0.265us" topology="FAT_TREE"
             topo_parameters="3;10,2,14;1,5,1;1,1,1"/>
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
      <prop id="fs.revoke_time" value="860us"/>
    </zone>
  </zone>
</platform>
