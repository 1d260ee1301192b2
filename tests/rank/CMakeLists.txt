farside_unit_tests(rank test_denoise.c test_holdings.c test_store.c)
farside_mpi_programs(rank_memory_use.c)
farside_script_tests(test_work.py test_measured.py)
