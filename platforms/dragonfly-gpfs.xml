<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 512 nodes on a dragonfly, with GPFS and a burst buffer. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- 8 groups joined by 8 cables; 2 chassis by 3; 8 routers by 1; 4 nodes per router. -->
    <cluster id="dragonfly" prefix="node-" suffix="" radical="0-511" speed="50Gf" core="64"
             bw="25GBps" lat="0.25us" topology="DRAGONFLY" topo_parameters="8,8;2,3;8,1;4"/>
    <zone id="project" routing="None">
      <prop id="fs.mount" value="/gpfs"/>
      <prop id="fs.type" value="gpfs"/>
      <prop id="fs.servers" value="8"/>
      <prop id="fs.targets" value="16"/>
      <prop id="fs.target_bandwidth" value="3GBps"/>
    </zone>
    <!-- The setting fs.map, as "out=/burst", puts a host folder here. -->
    <zone id="burst" routing="None">
      <prop id="fs.mount" value="/burst"/>
      <prop id="fs.type" value="burst_buffer"/>
      <prop id="fs.targets" value="32"/>
      <prop id="fs.target_bandwidth" value="6GBps"/>
      <prop id="fs.target_capacity" value="6TB"/>
      <prop id="fs.drain_to" value="/gpfs"/>
    </zone>
  </zone>
</platform>
