lib_sources += files('callback.c', 'query.c', 'script.c', 'tester.c', 'tester_trust.c')
