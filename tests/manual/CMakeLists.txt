farside_script_tests(test_manual.py)
