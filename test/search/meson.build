unit_tests += files('scheduling_test.c', 'search_test.c', 'tree_test.c')
threaded += ['scheduling_test', 'search_test']
