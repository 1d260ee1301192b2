farside_layer(platform USES engine LIBRARIES PkgConfig::XML)
