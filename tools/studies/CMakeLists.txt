pkg_check_modules(CMINPACK REQUIRED IMPORTED_TARGET GLOBAL cminpack)
find_library(CSV_LIBRARY csv REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS */*.c)
target_sources(farside PRIVATE ${sources})
target_link_libraries(farside PRIVATE PkgConfig::CMINPACK ${CSV_LIBRARY})

# Users take the probe's source to their machine, and calibrate simulates this build of it.
file(GLOB probe_sources CONFIGURE_DEPENDS calibrate/probe/*.c)
add_executable(farside-probe ${probe_sources})
target_link_libraries(farside-probe PRIVATE real_mpich)
target_include_directories(farside-probe PRIVATE ${PROJECT_BINARY_DIR}/layers/base)
target_compile_options(farside-probe PRIVATE -Wall -Wextra -Wno-stringop-overflow)
set_target_properties(farside-probe PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FARSIDE_LIB_DIR})
add_dependencies(farside farside-probe)
install(TARGETS farside-probe DESTINATION ${FARSIDE_LIB_DIR})

# That source is one file, so that it takes one command to build.
set(probe_text "")
foreach(part ${CMAKE_CURRENT_SOURCE_DIR}/calibrate/probe/probe.h
             ${PROJECT_SOURCE_DIR}/src/base/kernels.h ${probe_sources})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
  file(READ ${part} text)
  string(REGEX REPLACE "#(pragma once|include \"[a-z/]+.h\")\n" "" text "${text}")
  string(APPEND probe_text "${text}\n")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/${FARSIDE_DATA_DIR}/probe.c "${probe_text}")
install(FILES ${PROJECT_BINARY_DIR}/${FARSIDE_DATA_DIR}/probe.c DESTINATION ${FARSIDE_DATA_DIR})
