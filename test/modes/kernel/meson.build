unit_tests += files('build_options_test.c', 'launch_test.c')
