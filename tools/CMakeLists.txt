set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FARSIDE_BIN_DIR})

add_executable(farside farside.c command.c)
target_include_directories(farside PRIVATE .)
target_link_libraries(farside PRIVATE farside_base)
farside_source_settings(farside)
install(TARGETS farside RUNTIME DESTINATION ${FARSIDE_BIN_DIR})

# farside_command([LIBRARIES libraries...]): adds the C files of the current folder to `farside`.
function(farside_command)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  target_sources(farside PRIVATE ${sources})
  target_link_libraries(farside PRIVATE ${arg_LIBRARIES})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS folders)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
