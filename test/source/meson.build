unit_tests += files('load_test.c')
