<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- COSMA6 at Durham: 16-core nodes, InfiniBand and Lustre. Fitted to measured checkpoints.
     The measurements are EPCC's: see docs/accuracy.md. The network was not measured, and the
     number of nodes is a guess. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- Bandwidth grows with the nodes as under ROMIO's generic driver, not its Lustre driver. -->
    <prop id="io.strategy" value="romio"/>
    <prop id="network.chunk_size" value="512KiB"/>
    <prop id="node.copy_bandwidth" value="6GBps"/>
    <!-- FDR10 at its nominal rate. -->
    <cluster id="fabric" prefix="node-" suffix="" radical="0-575" speed="20.8Gf" core="16"
             bw="4.8GBps" lat="0.4us" topology="FAT_TREE" topo_parameters="2;24,24;1,12;1,1"/>
    <zone id="lustre" routing="None">
      <prop id="fs.mount" value="/cosma6"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.targets" value="120"/>
      <prop id="fs.servers" value="8"/>
      <!-- What a server passes on to its disks, which is less than its link carries. -->
      <prop id="fs.server_bandwidth" value="1.8GBps"/>
      <prop id="fs.stripe_count" value="1"/>
      <prop id="fs.stripe_size" value="1MiB"/>
      <prop id="fs.rpc_size" value="1MiB"/>
      <!-- The times fit writes that wait for their targets, as when clients have no space granted. -->
      <prop id="fs.dirty_limit" value="0"/>
      <prop id="fs.target_bandwidth" value="1.38GBps"/>
      <prop id="fs.variation" value="0.3"/>
      <!-- A few nodes on many stripes take each lock from one another, and wait for a commit. -->
      <prop id="fs.commit_time" value="31ms"/>
      <prop id="fs.interleave_penalty" value="0.01"/>
      <prop id="fs.process_bandwidth" value="945MBps"/>
      <!-- A busy file system: each round of a collective write waits for whichever target pauses. -->
      <prop id="fs.stall_time" value="45ms"/>
      <prop id="fs.stall_interval" value="1s"/>
    </zone>
  </zone>
</platform>
