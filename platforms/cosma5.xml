<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- COSMA5 at Durham: 16-core nodes, InfiniBand and GPFS. Fitted to measured checkpoints.
     The measurements are EPCC's: see docs/accuracy.md. The network was not measured. The number of
     nodes, the tree, the block size and how the targets are divided are assumed. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <prop id="io.piece_time" value="400ns"/>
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
      <prop id="fs.targets" value="4"/>
      <prop id="fs.servers" value="4"/>
      <prop id="fs.server_bandwidth" value="4.8GBps"/>
      <!-- A target is half a controller. Its rate includes its seeks. -->
      <prop id="fs.target_bandwidth" value="3.7GBps"/>
      <prop id="fs.seek_time" value="0s"/>
      <prop id="fs.seek_latency" value="0s"/>
      <!-- The times are those of the exchange plus those of the writes, as if nothing were cached. -->
      <prop id="fs.dirty_limit" value="0"/>
      <prop id="fs.process_bandwidth" value="8GBps"/>
    </zone>
  </zone>
</platform>
