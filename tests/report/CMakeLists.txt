farside_mpi_programs(report_habits.c)
farside_script_tests(test_findings.py test_page.py)
