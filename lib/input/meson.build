lib_sources += files('gather.c', 'includes.c', 'load.c', 'places.c', 'products.c', 'used.c')
