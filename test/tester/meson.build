unit_tests += files('tester_test.c', 'trust_test.c')
threaded += 'tester_test'
