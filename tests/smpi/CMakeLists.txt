farside_script_tests(test_smpirun.py test_smpicc.py)

# The tests build these with smpicc. This target only tells tools/lint how.
add_library(smpi_programs OBJECT EXCLUDE_FROM_ALL extensions.c hello.c)
target_include_directories(smpi_programs PRIVATE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(smpi_programs PRIVATE mpi_header)
