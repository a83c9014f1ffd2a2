unit_tests += files('compare_test.c', 'defects_test.c', 'diagnosis_test.c', 'guard_test.c',
  'script_test.c')
threaded += ['diagnosis_test', 'guard_test']
subdir('conditions')
subdir('filing')
