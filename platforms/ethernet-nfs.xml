<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 nodes on one 10 Gb/s Ethernet switch, with an NFS server. Nominal figures. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- TCP has no RDMA: one-sided calls advance only while their target is inside MPI. -->
    <prop id="rma.progress" value="target"/>
    <prop id="network.send_overhead" value="2us"/>
    <prop id="network.receive_overhead" value="2us"/>
    <prop id="network.message_rate" value="1e6"/>
    <!-- lat is per link, and a message crosses two. -->
    <cluster id="cluster" prefix="node-" suffix="" radical="0-63" speed="30Gf" core="16"
             bw="10Gbps" lat="10us"/>
    <zone id="home" routing="None">
      <prop id="fs.mount" value="/"/>
      <prop id="fs.type" value="nfs"/>
      <prop id="fs.server_bandwidth" value="10Gbps"/>
      <prop id="fs.server_latency" value="10us"/>
      <prop id="fs.target_bandwidth" value="600MBps"/>
    </zone>
  </zone>
</platform>
