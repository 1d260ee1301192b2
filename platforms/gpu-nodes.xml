<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 nodes with four GPUs each, at 400 Gb/s, with Lustre. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="tree" prefix="gpu-" suffix="" radical="0-63" speed="50Gf" core="64"
             bw="50GBps" lat="0.3us" topology="FAT_TREE" topo_parameters="2;16,4;1,16;1,1">
      <!-- Devices, as name:socket, answer MPI_Comm_split_type. GPU kernels are not timed. -->
      <prop id="node.sockets" value="2"/>
      <prop id="node.devices" value="ib0:0,gpu0:0,gpu1:0,gpu2:1,gpu3:1"/>
      <prop id="node.memory_bandwidth" value="200GBps"/>
    </cluster>
    <zone id="scratch" routing="None">
      <prop id="fs.mount" value="/scratch"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.servers" value="4"/>
      <prop id="fs.server_bandwidth" value="50GBps"/>
      <prop id="fs.targets" value="16"/>
      <prop id="fs.target_bandwidth" value="10GBps"/>
      <prop id="fs.stripe_count" value="4"/>
    </zone>
  </zone>
</platform>
