holosum_add_tests(engine)
