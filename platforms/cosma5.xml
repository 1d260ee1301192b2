<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- COSMA5 at Durham: 16-core nodes, InfiniBand and GPFS. Fitted to measured checkpoints.
     The measurements are EPCC's: see docs/accuracy.md. The network was not measured. The number of
     nodes, the tree, the block size and how the targets are divided are assumed. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="network.chunk_size" value="512KiB"/>
    <prop id="node.copy_bandwidth" value="6GBps"/>
    <prop id="node.memory" value="128GiB"/>
    <!-- FDR10 at its nominal rate. -->
    <cluster id="fabric" prefix="node-" suffix="" radical="0-431" speed="20.8Gf" core="16"
             bw="4.8GBps" lat="0.4us" topology="FAT_TREE" topo_parameters="2;18,24;1,18;1,1"/>
    <zone id="gpfs" routing="None">
      <prop id="fs.mount" value="/cosma5"/>
      <prop id="fs.type" value="gpfs"/>
      <prop id="fs.medium" value="disk"/>
      <prop id="fs.targets" value="32"/>
      <prop id="fs.servers" value="8"/>
      <prop id="fs.server_bandwidth" value="4.8GBps"/>
      <prop id="fs.target_bandwidth" value="360MBps"/>
      <prop id="fs.process_bandwidth" value="2GBps"/>
    </zone>
  </zone>
</platform>
