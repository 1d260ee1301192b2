farside_unit_tests(mpi test_plans.c)
farside_mpi_programs(io_calls.c io_cases.c io_disks.c io_semantics.c)
farside_script_tests(test_disks.py test_drivers.py test_io.py test_romio_calls.py test_striping.py
                     test_vulcan_calls.py)

pkg_check_modules(OPEN_MPI IMPORTED_TARGET ompi-c)
if(OPEN_MPI_FOUND)
  add_executable(io_calls_openmpi io_calls.c)
  target_link_libraries(io_calls_openmpi PRIVATE PkgConfig::OPEN_MPI)
  target_include_directories(io_calls_openmpi PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(io_calls_openmpi PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
endif()
