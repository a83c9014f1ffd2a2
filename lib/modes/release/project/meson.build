lib_sources += files('adopt.c', 'build.c', 'invocation.c', 'leftovers.c', 'narrow.c', 'replay.c',
  'screening.c', 'suite.c')
