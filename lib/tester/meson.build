lib_sources += files('callback.c', 'chance.c', 'query.c', 'tester.c', 'tester_trust.c',
  'user_test.c')
