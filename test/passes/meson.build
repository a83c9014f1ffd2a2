unit_tests += files('data_test.c', 'delete_test.c', 'finish_test.c', 'flow_test.c',
  'function_test.c', 'preprocessor_test.c', 'robustness_test.c', 'text_test.c', 'values_test.c')
test_support_sources += files('rows.c')
unit_tests += files('cxx_test.c', 'opencl_test.c')
