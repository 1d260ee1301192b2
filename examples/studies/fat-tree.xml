<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 16 leaves of 32 nodes, each with 16 links up. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="machine" prefix="node-" suffix="" radical="0-511" speed="50Gf" core="64"
             bw="12.5GBps" lat="0.3us" topology="FAT_TREE" topo_parameters="2;32,16;1,16;1,1"/>
  </zone>
</platform>
