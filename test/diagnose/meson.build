unit_tests += files('compare_test.c')
subdir('conditions')
