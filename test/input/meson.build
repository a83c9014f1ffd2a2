unit_tests += files('gather_test.c', 'load_test.c')
