lib_sources += files('capture.c', 'dialect.c', 'engine.c', 'outside.c', 'revisit.c', 'validity.c')
