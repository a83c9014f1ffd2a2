lib_sources += files('fileset.c')
