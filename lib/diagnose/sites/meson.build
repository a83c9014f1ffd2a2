lib_sources += files('patch.c', 'sites.c')
