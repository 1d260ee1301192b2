<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 512 nodes on an 8 x 8 x 8 torus, with BeeGFS. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- Each node is a router with six links. Routes finish one dimension before the next. -->
    <cluster id="torus" prefix="node-" suffix="" radical="0-511" speed="25Gf" core="48"
             bw="6.8GBps" lat="0.15us" topology="TORUS" topo_parameters="8,8,8"/>
    <zone id="work" routing="None">
      <prop id="fs.mount" value="/work"/>
      <prop id="fs.type" value="beegfs"/>
      <prop id="fs.servers" value="8"/>
      <prop id="fs.targets" value="16"/>
      <prop id="fs.target_bandwidth" value="1GBps"/>
    </zone>
  </zone>
</platform>
