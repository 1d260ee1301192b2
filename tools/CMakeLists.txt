set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FARSIDE_BIN_DIR})
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET GLOBAL libelf)

# What `farside run`, `record`, `supports` and smpirun share.
file(GLOB sources CONFIGURE_DEPENDS launch/*.c)
add_library(farside_launch STATIC ${sources})
farside_source_settings(farside_launch)
target_include_directories(farside_launch PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(farside_launch PUBLIC farside_sim PRIVATE PkgConfig::ELF)
add_dependencies(farside_launch farside_preload)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.c commands/*.c)
add_executable(farside ${sources})
target_link_libraries(farside PRIVATE farside_launch farside_replay)
farside_source_settings(farside)
farside_link_simulator(farside)
add_dependencies(farside farside_recorder)
install(TARGETS farside RUNTIME DESTINATION ${FARSIDE_BIN_DIR})

set(lfs_folder ${FARSIDE_LIB_DIR}/lustre)
file(RELATIVE_PATH lfs_to_commands /${lfs_folder} /${FARSIDE_BIN_DIR})
configure_file(launch/lfs.in ${PROJECT_BINARY_DIR}/${lfs_folder}/lfs @ONLY USE_SOURCE_PERMISSIONS)
install(PROGRAMS ${PROJECT_BINARY_DIR}/${lfs_folder}/lfs DESTINATION ${lfs_folder})

add_subdirectory(studies)
add_subdirectory(smpi)
