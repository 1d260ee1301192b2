farside_script_tests(test_smpirun.py test_smpicc.py)
