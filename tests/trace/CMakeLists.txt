farside_unit_tests(trace test_codec.c)
farside_mpi_programs(traced_calls.c traced_master.c traced_sizes.c)

farside_mpi_programs(otf2_script.c)
target_link_libraries(otf2_script PRIVATE PkgConfig::OTF2)

pkg_check_modules(HDF5 IMPORTED_TARGET hdf5-mpich)
if(HDF5_FOUND)
  farside_mpi_programs(traced_hdf5.c)
  target_link_libraries(traced_hdf5 PRIVATE PkgConfig::HDF5)
endif()

farside_script_tests(test_replay.py test_text.py test_record.py test_formats.py test_mismatches.py
                     test_imports.py)
