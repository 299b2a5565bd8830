holosum_add_tests(settings)
