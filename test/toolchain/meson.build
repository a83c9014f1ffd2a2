unit_tests += files('signature_test.c')
