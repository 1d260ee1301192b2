farside_mpi_programs(study_probe.c study_hints.c)
farside_script_tests(test_durable.py test_sweep.py test_slurm.py test_slurm_sites.py test_tune.py)
