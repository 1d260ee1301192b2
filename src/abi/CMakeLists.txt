farside_layer(abi USES mpi)
