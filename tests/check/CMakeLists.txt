farside_unit_tests(check test_pattern.c test_order.c test_range_tree.c)
farside_script_tests(test_findings.py)
farside_mpi_programs(ordering.c)
farside_script_tests(test_ordering.py)
