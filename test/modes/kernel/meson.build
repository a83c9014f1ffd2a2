unit_tests += files('build_options_test.c', 'kernel_rules_test.c', 'kernel_source_test.c',
  'launch_test.c')
