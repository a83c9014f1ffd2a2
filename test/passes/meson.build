unit_tests += files('delete_test.c', 'robustness_test.c')
test_support_sources += files('rows.c')
unit_tests += files('opencl_test.c')
