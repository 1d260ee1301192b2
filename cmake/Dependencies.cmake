# The libraries that several layers share. One that a single folder needs is found in that folder.
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET GLOBAL json-glib-1.0)
pkg_check_modules(XML REQUIRED IMPORTED_TARGET GLOBAL libxml-2.0)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(MPICH REQUIRED mpich)

# Farside implements MPICH's interface, so it takes the header and never the library.
add_library(mpi_header INTERFACE)
target_include_directories(mpi_header SYSTEM INTERFACE ${MPICH_INCLUDE_DIRS})

# Programs that are built as users build theirs.
add_library(real_mpich INTERFACE)
target_link_libraries(real_mpich INTERFACE mpi_header mpich m)
target_link_directories(real_mpich INTERFACE ${MPICH_LIBRARY_DIRS})
