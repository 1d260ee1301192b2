farside_mpi_programs(report_habits.c report_pauses.c)
farside_script_tests(test_commands.py test_findings.py test_lines.py test_page.py)
