pkg_check_modules(CMINPACK REQUIRED IMPORTED_TARGET GLOBAL cminpack)
find_library(CSV_LIBRARY csv REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS */*.c)
target_sources(farside PRIVATE ${sources})
target_link_libraries(farside PRIVATE PkgConfig::CMINPACK ${CSV_LIBRARY})

# Users take the probe's source to their machine, and calibrate simulates this build of it.
add_executable(farside-probe calibrate/probe/probe.c)
target_link_libraries(farside-probe PRIVATE real_mpich)
target_compile_options(farside-probe PRIVATE -Wall -Wextra -Wno-stringop-overflow)
set_target_properties(farside-probe PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FARSIDE_LIB_DIR})
add_dependencies(farside farside-probe)
configure_file(calibrate/probe/probe.c ${PROJECT_BINARY_DIR}/${FARSIDE_DATA_DIR}/probe.c COPYONLY)
install(TARGETS farside-probe DESTINATION ${FARSIDE_LIB_DIR})
install(FILES calibrate/probe/probe.c DESTINATION ${FARSIDE_DATA_DIR})
