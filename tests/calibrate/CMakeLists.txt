farside_script_tests(test_calibrate.py test_benchmarks.py test_machines.py)
