unit_tests += files('call_test.c', 'signature_test.c')
