<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 512 nodes on a 2:1 fat tree at 100 Gb/s, with Lustre on 32 targets. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- Two levels: 32 nodes per leaf and 16 leaves; 1 link up per node and 16 per leaf. -->
    <cluster id="tree" prefix="node-" suffix="" radical="0-511" speed="50Gf" core="64"
             bw="12.5GBps" lat="0.3us" topology="FAT_TREE" topo_parameters="2;32,16;1,16;1,1"/>
    <!-- A zone with fs.mount is a file system. Its servers are spread over the leaves. -->
    <zone id="scratch" routing="None">
      <prop id="fs.mount" value="/scratch"/>
      <prop id="fs.type" value="lustre"/>
      <prop id="fs.servers" value="8"/>
      <prop id="fs.targets" value="32"/>
      <prop id="fs.target_bandwidth" value="2GBps"/>
      <prop id="fs.stripe_count" value="4"/>
      <prop id="fs.stripe_size" value="1MiB"/>
    </zone>
  </zone>
</platform>
