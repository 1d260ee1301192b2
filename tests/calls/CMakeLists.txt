farside_unit_tests(calls test_table.c)
target_link_libraries(unit.calls.table PRIVATE mpi_header PkgConfig::GLIB)
