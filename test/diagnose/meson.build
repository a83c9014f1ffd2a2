unit_tests += files('compare_test.c', 'defects_test.c')
subdir('conditions')
