unit_tests += files('search_test.c')
threaded += ['search_test']
