<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One island of SuperMUC phase 2, with Intel MPI. Fitted to measured puts and gets.
     The measurements are the DASH project's, at LMU Munich: see docs/accuracy.md. The file system
     was not measured, so there is none. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <!-- The library serves one-sided operations in software, within a node too. -->
    <prop id="rma.progress" value="target"/>
    <prop id="rma.handler_time" value="400ns"/>
    <prop id="rma.flush_overhead" value="300ns"/>
    <!-- Between nodes: copied through buffers up to 8 KiB, and then by rendezvous. -->
    <prop id="rma.overhead" value="600ns"/>
    <prop id="rma.eager_limit" value="8KiB"/>
    <prop id="rma.eager_overhead" value="170ns"/>
    <prop id="rma.bounce_bandwidth" value="3.7GBps"/>
    <prop id="rma.handshake" value="on"/>
    <prop id="rma.rendezvous_overhead" value="1us"/>
    <!-- Within a node: copied twice up to 64 KiB, and then once. -->
    <prop id="node.latency" value="200ns"/>
    <prop id="node.cross_socket_latency" value="150ns"/>
    <prop id="node.copy_bandwidth" value="3.48GBps"/>
    <prop id="node.memory" value="64GiB"/>
    <prop id="rma.node_overhead" value="400ns"/>
    <prop id="rma.node_eager_limit" value="64KiB"/>
    <prop id="rma.node_eager_overhead" value="500ns"/>
    <prop id="rma.node_bounce_bandwidth" value="7.4GBps"/>
    <prop id="rma.node_rendezvous_overhead" value="12us"/>
    <!-- FDR InfiniBand, non-blocking. A link's latency includes its share of the adapters'. -->
    <cluster id="island" prefix="node-" suffix="" radical="0-511" speed="41.6Gf" core="28"
             bw="6.455GBps" lat="0.6us" topology="FAT_TREE" topo_parameters="2;16,32;1,16;1,1"/>
  </zone>
</platform>
