# Programs on real libraries. A test is skipped if its library is not installed.
enable_language(Fortran)

pkg_check_modules(HDF5 IMPORTED_TARGET hdf5-mpich)
if(HDF5_FOUND)
  farside_mpi_programs(library_hdf5.c library_hdf5_steps.c)
  target_link_libraries(library_hdf5 PRIVATE PkgConfig::HDF5)
  target_link_libraries(library_hdf5_steps PRIVATE PkgConfig::HDF5)
  # The accuracy benchmark builds this itself. The target only tells tools/lint how.
  add_library(hdf5_write OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/benchmarks/hdf5_write.c)
  target_link_libraries(hdf5_write PRIVATE real_mpich PkgConfig::HDF5)
endif()

find_library(ARMCI armci-mpich)
if(ARMCI)
  add_executable(library_armci library_armci.c)
  target_link_libraries(library_armci PRIVATE ${ARMCI} real_mpich)
  target_include_directories(library_armci PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(library_armci PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
endif()

find_library(COARRAYS caf_mpich)
if(COARRAYS)
  add_executable(library_coarrays library_coarrays.f90)
  target_compile_options(library_coarrays PRIVATE -fcoarray=lib)
  target_link_libraries(library_coarrays PRIVATE ${COARRAYS})
  set_target_properties(library_coarrays PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
endif()

farside_script_tests(test_hdf5.py test_armci.py test_coarrays.py)
