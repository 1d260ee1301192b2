farside_mpi_programs(comm_groups.c comm_creation.c comm_topologies.c comm_answers.c comm_crowd.c
                     comm_timed.c)
farside_script_tests(test_communicators.py)
