unit_tests += files('definitions_test.c', 'grammar_test.c', 'snapshot_test.c')
