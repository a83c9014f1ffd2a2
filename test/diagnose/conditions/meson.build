unit_tests += files('traits_test.c')
