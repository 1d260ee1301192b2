enable_language(Fortran)

farside_mpi_programs(process_state.c process_streams.c process_faults.c process_time.c
                     process_spin.c process_threads.c process_cxx.cpp process_plugins.c
                     process_pause.c)
target_compile_options(process_threads PRIVATE -fopenmp)
target_link_options(process_threads PRIVATE -fopenmp)
target_compile_definitions(process_cxx PRIVATE MPICH_SKIP_MPICXX)

add_executable(process_state_fixed process_state.c)
target_link_libraries(process_state_fixed PRIVATE real_mpich)
target_include_directories(process_state_fixed PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_options(process_state_fixed PRIVATE -no-pie)
set_target_properties(process_state_fixed PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# The plug-in is found through the run path of the program that opens it.
add_library(process_plugin MODULE process_plugin.c)
target_link_libraries(process_plugin PRIVATE real_mpich)
target_include_directories(process_plugin PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(process_plugin PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS}/plugins)
add_executable(process_host process_host.c)
add_executable(process_early process_early.c)
add_executable(process_tracer process_tracer.c)
set_target_properties(process_plugins process_host process_early
                      PROPERTIES BUILD_RPATH "$ORIGIN/plugins")

foreach(name process_fortran process_arrays)
  add_executable(${name} ${name}.f90)
  target_link_libraries(${name} PRIVATE mpichfort real_mpich)
  target_compile_options(${name} PRIVATE -g -O0)
endforeach()
set_target_properties(process_state_fixed process_host process_early process_tracer process_fortran
                      process_arrays PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})

farside_mpi_programs(isolation_ranks.c isolation_plain.c)
add_executable(isolation_large isolation_plain.c)
target_compile_definitions(isolation_large PRIVATE GLOBALS=1000000)
add_executable(isolation_ranks_fixed isolation_ranks.c)
target_include_directories(isolation_ranks_fixed PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_options(isolation_ranks_fixed PRIVATE -no-pie)
foreach(name isolation_large isolation_ranks_fixed)
  target_link_libraries(${name} PRIVATE real_mpich)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
endforeach()

farside_script_tests(test_isolation.py test_process.py test_launch.py test_scripts.py test_script_clock.py
                     test_script_storage.py test_restart.py)
