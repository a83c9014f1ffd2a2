lib_sources += files('merge.c', 'preprocessed.c')
