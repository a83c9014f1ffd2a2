lib_sources += files('callback.c', 'chance.c', 'oracle.c', 'query.c', 'tester.c',
  'tester_trust.c', 'user_test.c')
