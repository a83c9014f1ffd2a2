lib_sources += files('callback.c', 'script.c', 'tester.c', 'tester_crew.c', 'tester_trust.c')
