farside_unit_tests(engine test_engine.c)
