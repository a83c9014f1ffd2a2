lib_sources += files('compilers.c')
