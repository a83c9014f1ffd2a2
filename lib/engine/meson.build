lib_sources += files('capture.c', 'cuda.c', 'dialect.c', 'engine.c', 'includes.c', 'outside.c',
  'portability.c', 'readers.c', 'revisit.c', 'slicer.c', 'validity.c')
