lib_sources += files('batch.c', 'offers.c', 'reducer.c', 'request.c', 'results.c')
