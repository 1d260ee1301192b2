farside_unit_tests(mpi test_algorithms.c)
farside_mpi_programs(coll_cases.c coll_results.c coll_sparse.c coll_timed.c)
farside_script_tests(test_collectives.py test_growth.py test_openmpi.py test_rules.py)

pkg_check_modules(OPEN_MPI IMPORTED_TARGET ompi-c)
if(OPEN_MPI_FOUND)
  find_library(MONITORING mca_common_monitoring HINTS ${OPEN_MPI_LIBRARY_DIRS} REQUIRED)
  add_executable(coll_cases_openmpi coll_cases.c)
  target_link_libraries(coll_cases_openmpi PRIVATE PkgConfig::OPEN_MPI ${MONITORING})
  set_target_properties(coll_cases_openmpi PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
endif()
