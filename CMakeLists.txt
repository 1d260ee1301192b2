cmake_minimum_required(VERSION 3.25)
project(Farside VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Simulator of MPI one-sided communication and collective I/O")

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(FATAL_ERROR "Farside runs on x86-64. Only replay/recorder builds elsewhere.")
endif()

option(FARSIDE_STRICT "Treat compiler warnings in the sources as errors" OFF)
option(FARSIDE_TESTS "Build the tests" OFF)
option(FARSIDE_SANITIZE "Build for tools/sanitize and tools/fuzz; needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder has the shape of an install prefix, so the commands work from either.
set(FARSIDE_BIN_DIR bin)
set(FARSIDE_LIB_DIR lib/farside)
set(FARSIDE_DATA_DIR share/farside)
# SimGrid has commands of the same names, so SMPI's are installed apart. See cmake/Install.cmake.
set(FARSIDE_SMPI_BIN_DIR ${FARSIDE_LIB_DIR}/bin)

if(FARSIDE_SANITIZE)
  string(APPEND CMAKE_C_FLAGS
         " -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# Bottom to top. A layer sees only the headers of the layers that it names in USES.
foreach(folder src/base src/overlay src/calls src/event src/engine src/platform models src/rank
               src/check src/summary src/trace src/mpi src/abi src/sim src/preload replay tools)
  add_subdirectory(${folder})
endforeach()
include(cmake/Install.cmake)

if(FARSIDE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
