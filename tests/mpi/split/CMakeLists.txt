farside_mpi_programs(split_parts.c)
farside_script_tests(test_split_type.py)
