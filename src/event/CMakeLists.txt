pkg_check_modules(DW REQUIRED IMPORTED_TARGET GLOBAL libdw)
farside_layer(event USES base calls LIBRARIES PkgConfig::DW)
