lib_sources += files('batch.c', 'builtin.c', 'explain.c', 'offers.c', 'reducer.c', 'reduction.c',
  'request.c', 'results.c')
