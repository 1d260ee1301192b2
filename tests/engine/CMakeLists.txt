farside_unit_tests(engine test_engine.c test_queue.c test_wait_list.c)
