# The library that takes MPICH's place in the user's program.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(farside_preload SHARED ${sources})
target_include_directories(farside_preload PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
farside_source_settings(farside_preload)
farside_link_simulator(farside_preload)
# Fortified headers would define inline versions of the functions that are replaced here.
target_compile_options(farside_preload PRIVATE -U_FORTIFY_SOURCE)
# The programs of one job share its globals, so it asks for an address that is free in all of them.
target_link_options(farside_preload PRIVATE LINKER:--as-needed LINKER:-z,now LINKER:-Ttext-segment=0x1f0000000000
                    LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/own_pages.ld)
set(folder ${PROJECT_BINARY_DIR}/${FARSIDE_LIB_DIR})
set_target_properties(farside_preload PROPERTIES OUTPUT_NAME mpich SUFFIX .so.12
                      LIBRARY_OUTPUT_DIRECTORY ${folder})

install(TARGETS farside_preload LIBRARY DESTINATION ${FARSIDE_LIB_DIR})

# Upstream MPICH's name for it, and the name by which it is preloaded and linked. The loader sees
# that they are one file.
foreach(name libmpi.so.12 libfarside.so)
  file(CREATE_LINK libmpich.so.12 ${folder}/${name} SYMBOLIC)
  install(FILES ${folder}/${name} DESTINATION ${FARSIDE_LIB_DIR})
endforeach()
add_dependencies(farside_preload farside-overlay)
set_property(TARGET farside_preload PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/own_pages.ld)
