farside_unit_tests(mpi test_plans.c)
farside_mpi_programs(io_cases.c io_semantics.c)
farside_script_tests(test_drivers.py test_io.py test_romio_calls.py test_striping.py)
