farside_unit_tests(mpi test_algorithms.c)
farside_mpi_programs(coll_results.c coll_timed.c)
farside_script_tests(test_collectives.py)
