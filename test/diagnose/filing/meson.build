unit_tests += files('filing_test.c')
