holosum_add_tests(pipeline)
