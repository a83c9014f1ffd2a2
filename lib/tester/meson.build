lib_sources += files('callback.c', 'question.c', 'script.c', 'tester.c', 'tester_trust.c')
