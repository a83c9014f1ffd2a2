unit_tests += files('words_test.c')
