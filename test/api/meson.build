unit_tests += files('allocation_test.c', 'api_test.c', 'guest_test.c')
threaded += 'guest_test'
wrapped += { 'allocation_test': ['calloc', 'malloc'] }
