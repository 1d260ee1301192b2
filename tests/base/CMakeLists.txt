farside_unit_tests(base test_units.c test_settings.c test_text.c test_common.c test_output.c)
