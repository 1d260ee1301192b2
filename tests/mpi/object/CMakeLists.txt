farside_mpi_programs(object_cases.c)
farside_script_tests(test_objects.py)
