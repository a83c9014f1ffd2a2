unit_tests += files('defects_test.c', 'guards_test.c')
