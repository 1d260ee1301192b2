farside_mpi_programs(rma_script.c rma_semantics.c rma_random.c rma_unattached.c)
target_compile_options(rma_script PRIVATE -g)
farside_script_tests(test_semantics.py test_costs.py test_errors.py test_random.py)
farside_unit_tests(mpi test_peers.c)
