farside_script_tests(test_limits.py test_inputs.py test_outputs.py test_names.py
                     test_summary_format.py)
