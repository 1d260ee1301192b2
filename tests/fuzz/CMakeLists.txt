# The commands are no library, so their parsers are compiled again here.
set(sources sweep/axis.c calibrate/rows.c calibrate/table.c calibrate/osu.c calibrate/imb.c
            calibrate/imb_command.c calibrate/input.c calibrate/job_layout.c
            calibrate/command_line.c calibrate/ior.c calibrate/ior_command.c calibrate/ior_json.c
            calibrate/ior_run.c calibrate/ior_size.c calibrate/mdtest.c calibrate/mdtest_command.c
            calibrate/mdtest_run.c calibrate/io500.c calibrate/io500_config.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/tools/studies/)
add_library(farside_parsers STATIC parsers.c ${sources})
target_compile_definitions(farside_parsers PUBLIC _GNU_SOURCE)
target_include_directories(farside_parsers PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(farside_parsers PUBLIC farside_replay ${CSV_LIBRARY})
target_link_options(farside_parsers INTERFACE LINKER:--wrap=simgrid_router_new)
farside_unit_tests(parsers test_inputs.c)

if(FARSIDE_SANITIZE)
  add_executable(fuzzer fuzzer.c)
  target_link_libraries(fuzzer PRIVATE farside_parsers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
