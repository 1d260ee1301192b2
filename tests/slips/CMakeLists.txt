farside_script_tests(test_slips.py)
