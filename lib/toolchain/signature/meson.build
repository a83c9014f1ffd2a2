lib_sources += files('frames.c', 'signature.c')
