unit_tests += files('tester_test.c', 'trust_test.c')
unit_tests += files('compare_test.c')
subdir('crash')
subdir('release')
subdir('kernel')
unit_tests += files('gather_test.c', 'shell_test.c', 'signature_test.c')
threaded += ['tester_test']
subdir('conditions')
