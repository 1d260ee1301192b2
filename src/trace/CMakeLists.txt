farside_layer(trace USES summary LIBRARIES PkgConfig::ZSTD mpi_header)
