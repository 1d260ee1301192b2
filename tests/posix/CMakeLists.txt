enable_language(Fortran)

farside_mpi_programs(posix_calls.c posix_ways.c posix_children.c posix_streams.cpp posix_units.f90
                     posix_command.f90 posix_beside.c posix_notices.c)
target_link_libraries(posix_units PRIVATE mpichfort)
target_link_libraries(posix_command PRIVATE mpichfort)
add_executable(posix_timeouts posix_timeouts.c)
target_include_directories(posix_timeouts PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(posix_timeouts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
farside_script_tests(test_posix.py test_ways.py test_children.py test_beside.py test_notices.py
                     test_timeouts.py)
