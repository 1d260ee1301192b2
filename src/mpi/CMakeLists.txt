farside_layer(mpi USES rank check LIBRARIES mpi_header)
