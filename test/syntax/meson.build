unit_tests += files('grammar_test.c', 'snapshot_test.c')
