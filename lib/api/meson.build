lib_sources += files('builtin.c', 'explain.c', 'offers.c', 'reducer.c', 'reduction.c', 'request.c',
  'results.c')
