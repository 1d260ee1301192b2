enable_language(Fortran)

farside_mpi_programs(posix_calls.c posix_ways.c posix_streams.cpp posix_units.f90)
target_link_libraries(posix_units PRIVATE mpichfort)
farside_script_tests(test_posix.py test_ways.py)
