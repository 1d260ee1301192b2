pkg_check_modules(OTF2 REQUIRED IMPORTED_TARGET GLOBAL otf2)
farside_layer(replay USES sim LIBRARIES PkgConfig::OTF2 EXCLUDE ^recorder/)
add_subdirectory(recorder)
