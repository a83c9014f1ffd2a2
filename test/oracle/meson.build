unit_tests += files('compare_test.c')
subdir('crash')
subdir('release')
subdir('kernel')
