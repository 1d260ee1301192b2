pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc)
farside_layer(models USES platform LIBRARIES PkgConfig::HWLOC)
