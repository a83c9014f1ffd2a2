unit_tests += files('crash_rules_test.c')
