include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt mpi/*/CMakeLists.txt models/*/CMakeLists.txt)
foreach(list IN LISTS folders)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
