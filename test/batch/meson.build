unit_tests += files('batch_api_test.c', 'ledger_test.c', 'likeness_test.c')
threaded += ['batch_api_test']
wrapped += { 'batch_api_test': ['calloc'] }
