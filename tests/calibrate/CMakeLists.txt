farside_mpi_programs(../../examples/collectives.c ../../examples/locks.c
                     ../../examples/blocks.c)
farside_script_tests(test_calibrate.py test_benchmarks.py test_ior.py test_mdtest.py
                     test_io500.py test_machines.py test_accuracy.py)
