<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 8 groups of 2 chassis of 8 routers of 4 nodes. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="machine" prefix="node-" suffix="" radical="0-511" speed="50Gf" core="64"
             bw="12.5GBps" lat="0.3us" topology="DRAGONFLY" topo_parameters="8,8;2,3;8,1;4"/>
  </zone>
</platform>
