farside_unit_tests(mpi test_layout.c)
farside_mpi_programs(type_maps.c type_cases.c type_operations.c type_legal.c type_timed.c)
farside_script_tests(test_datatypes.py)
