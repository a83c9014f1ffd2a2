unit_tests += files('arena_test.c')
