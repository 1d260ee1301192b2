farside_mpi_programs(storage_script.c storage_collective.c ../../../examples/hard.c
                     ../../../examples/metadata.c)
farside_script_tests(test_metadata.py test_protocols.py)
farside_unit_tests(models test_layout.c test_properties.c)
farside_script_tests(test_durable.py test_effects.py test_layouts.py test_mounts.py test_servers.py test_tiers.py)
