# The library that `farside record` preloads. It needs only MPI and zstd, and builds alone too:
#   CC=mpicc cmake -S replay/recorder -B DIR && cmake --build DIR
cmake_minimum_required(VERSION 3.13...3.25)
if(NOT TARGET real_mpich)
  project(FarsideRecorder LANGUAGES C)
endif()

set(src ${CMAKE_CURRENT_SOURCE_DIR}/../../src)
file(GLOB sources *.c ${src}/base/libraries.c ${src}/calls/*.c ${src}/trace/capture/*.c)
add_library(farside_recorder SHARED ${sources} ${src}/trace/codec/bytes.c
            ${src}/trace/codec/map.c ${src}/trace/codec/record.c ${src}/trace/codec/schema.c)
set_target_properties(farside_recorder PROPERTIES OUTPUT_NAME farside-recorder C_STANDARD 11)
target_include_directories(farside_recorder PRIVATE ${src} ${src}/..)
# MPI is found by dlsym, so it must be loaded even if the program opens it late.
target_link_options(farside_recorder PRIVATE LINKER:--no-as-needed)

if(TARGET real_mpich)
  farside_source_settings(farside_recorder)
  target_link_libraries(farside_recorder PRIVATE real_mpich PkgConfig::ZSTD)
  # A folder of its own, since Farside's holds a libmpich that must not be found first.
  set_target_properties(farside_recorder PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FARSIDE_LIB_DIR}/recorder)
  install(TARGETS farside_recorder LIBRARY DESTINATION ${FARSIDE_LIB_DIR}/recorder)
else()
  target_compile_definitions(farside_recorder PRIVATE _GNU_SOURCE)
  target_compile_options(farside_recorder PRIVATE -O2 -fvisibility=hidden)
  target_link_libraries(farside_recorder PRIVATE zstd pthread ${CMAKE_DL_LIBS})
endif()
