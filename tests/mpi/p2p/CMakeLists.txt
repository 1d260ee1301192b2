farside_unit_tests(mpi test_search.c)
farside_mpi_programs(p2p_modes.c p2p_requests.c p2p_matching.c p2p_errors.c p2p_timed.c p2p_stuck.c
                     p2p_loops.c p2p_long_lists.c)
farside_script_tests(test_meaning.py test_times.py test_loops.py)
