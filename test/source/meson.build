unit_tests += files('load_test.c')
test_support_sources += files('programs.c')
