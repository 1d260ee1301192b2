# Three kinds of test. Each is named after its folder and file, as in "mpi.coll.reduce".

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(FARSIDE_TEST_PROGRAMS ${PROJECT_BINARY_DIR}/tests/programs)
add_custom_target(unit_tests)

function(farside_test_name out file)
  cmake_path(GET file STEM stem)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / . folder ${folder})
  string(REGEX REPLACE "^test_" "" stem ${stem})
  set(${out} ${folder}.${stem} PARENT_SCOPE)
endfunction()

# farside_unit_tests(LAYER FILES...): each file is a GLib test program, linked to that layer.
function(farside_unit_tests layer)
  foreach(file IN LISTS ARGN)
    farside_test_name(name ${file})
    add_executable(unit.${name} ${file})
    target_compile_definitions(unit.${name} PRIVATE _GNU_SOURCE)
    target_link_libraries(unit.${name} PRIVATE farside_${layer})
    target_include_directories(unit.${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    add_dependencies(unit_tests unit.${name})
    add_test(NAME ${name} COMMAND unit.${name})
    set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 120
                         ENVIRONMENT G_TEST_SRCDIR=${CMAKE_CURRENT_SOURCE_DIR})
  endforeach()
endfunction()

# farside_mpi_programs(FILES...): ordinary MPICH programs for the scripts to run. The target and
# the binary, in tests/programs of the build folder, are named after the file.
function(farside_mpi_programs)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE real_mpich)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    # GCC 12 takes MPI_STATUSES_IGNORE for an array that is too short.
    target_compile_options(${name} PRIVATE -g -O1 $<$<COMPILE_LANGUAGE:C,CXX>:-Wno-stringop-overflow>)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FARSIDE_TEST_PROGRAMS})
  endforeach()
endfunction()

function(farside_script_test name file isolation)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} -v)
  set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support FARSIDE_BUILD=${PROJECT_BINARY_DIR}
                  FARSIDE_TEST_ISOLATION=${isolation})
  set_tests_properties(${name} PROPERTIES LABELS script TIMEOUT 600 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${environment}")
endfunction()

# These run twice: with fibers, and as NAME.processes. The others leave it to rank.isolation=auto.
set(FARSIDE_TESTS_OF_BOTH_ISOLATIONS
    "^(mpi|check|libraries.(hdf5|armci)|posix.(posix|ways|notices)|preload.process|rank.measured)")

# farside_script_tests(FILES...): Python unittest files that use the commands as a user does.
function(farside_script_tests)
  foreach(file IN LISTS ARGN)
    farside_test_name(name ${file})
    if(name MATCHES ${FARSIDE_TESTS_OF_BOTH_ISOLATIONS})
      farside_script_test(${name} ${file} fiber)
      farside_script_test(${name}.processes ${file} process)
    else()
      farside_script_test(${name} ${file} "")
    endif()
  endforeach()
endfunction()
