set(include_dir include/farside)
list(GET MPICH_INCLUDE_DIRS 0 mpich_headers)
pkg_get_variable(mpich_libraries mpich libdir)

foreach(command smpicc smpicxx smpif90)
  add_executable(${command} smpicc.c)
  farside_source_settings(${command})
  target_link_libraries(${command} PRIVATE farside_base)
  target_compile_definitions(${command} PRIVATE COMMAND_NAME="${command}"
    FARSIDE_INCLUDE_DIR="${include_dir}" MPICH_HEADERS="${mpich_headers}"
    MPICH_LIBRARIES="${mpich_libraries}")
  add_dependencies(${command} farside_preload)
  install(TARGETS ${command} RUNTIME DESTINATION ${FARSIDE_SMPI_BIN_DIR})
endforeach()

# SMPI's other name for its Fortran compiler.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK smpif90 ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/smpiff SYMBOLIC)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/smpiff DESTINATION ${FARSIDE_SMPI_BIN_DIR})

foreach(header mpi.h smpi/mpi.h smpi/smpi.h smpi/extensions.h)
  configure_file(${PROJECT_SOURCE_DIR}/include/${header}
                 ${PROJECT_BINARY_DIR}/${include_dir}/${header} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION ${include_dir})
configure_file(check.specs ${PROJECT_BINARY_DIR}/${FARSIDE_DATA_DIR}/check.specs COPYONLY)
install(FILES check.specs DESTINATION ${FARSIDE_DATA_DIR})

add_executable(smpirun smpirun.c request.c)
farside_source_settings(smpirun)
target_link_libraries(smpirun PRIVATE farside_launch farside_replay PkgConfig::JSON)
farside_link_simulator(smpirun)
add_dependencies(smpirun farside)
install(TARGETS smpirun RUNTIME DESTINATION ${FARSIDE_SMPI_BIN_DIR})
