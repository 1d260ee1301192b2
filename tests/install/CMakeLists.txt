farside_script_tests(test_help.py test_install.py test_clone.py)
