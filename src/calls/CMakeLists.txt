farside_layer(calls)
target_link_libraries(farside_calls PRIVATE mpi_header)
