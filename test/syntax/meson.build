unit_tests += files('cxx_grammar_test.c', 'definitions_test.c', 'grammar_test.c', 'snapshot_test.c')
