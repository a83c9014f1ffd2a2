unit_tests += files('report_test.c')
