lib_sources += files('gather.c', 'includes.c', 'load.c', 'products.c', 'used.c')
