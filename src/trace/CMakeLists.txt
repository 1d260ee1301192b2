farside_layer(trace USES rank LIBRARIES PkgConfig::JSON PkgConfig::ZSTD mpi_header)
