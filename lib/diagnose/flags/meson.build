lib_sources += files('options.c', 'workaround.c')
