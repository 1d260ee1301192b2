<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="world" routing="Full">
    <host id="zed" speed="1Gf"/>
    <host id="h2" speed="1Gf"/>
    <host id="h10" speed="1Gf"/>
    <link id="wire" bandwidth="1GBps" latency="10us"/>
    <route src="zed" dst="h2"><link_ctn id="wire"/></route>
    <route src="zed" dst="h10"><link_ctn id="wire"/></route>
    <route src="h2" dst="h10"><link_ctn id="wire"/></route>
  </zone>
</platform>
