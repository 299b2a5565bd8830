holosum_add_tests(fit)
