<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One 32-core workstation with an NVMe disk. Nominal figures. -->
<platform version="4.1">
  <zone id="desk" routing="Full">
    <!-- All ranks share this host, so only the node.* settings shape their traffic. -->
    <prop id="node.sockets" value="1"/>
    <prop id="node.copy_bandwidth" value="12GBps"/>
    <prop id="node.memory_bandwidth" value="40GBps"/>
    <prop id="node.stream_bandwidth" value="80GBps"/>
    <host id="workstation" speed="50Gf" core="32">
      <disk id="nvme" read_bw="5GBps" write_bw="3GBps">
        <prop id="size" value="2TB"/>
        <prop id="mount" value="/"/>
      </disk>
    </host>
  </zone>
</platform>
