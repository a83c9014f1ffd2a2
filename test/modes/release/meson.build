unit_tests += files('guards_test.c')
