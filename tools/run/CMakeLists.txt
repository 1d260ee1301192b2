pkg_check_modules(ELF REQUIRED IMPORTED_TARGET GLOBAL libelf)

# What `farside run`, `record`, `supports` and smpirun share.
add_library(farside_launch STATIC launch/binary.c launch/child.c launch/launch.c)
farside_source_settings(farside_launch)
target_include_directories(farside_launch PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(farside_launch PUBLIC farside_sim PRIVATE PkgConfig::ELF)
add_dependencies(farside_launch farside_preload)

farside_command(LIBRARIES farside_launch)
