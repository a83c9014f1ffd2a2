lib_sources += files('capture.c', 'dialect.c', 'engine.c', 'includes.c', 'jury.c',
  'cuda.c', 'outside.c', 'readers.c', 'revisit.c',
  'slicer.c', 'validity.c')
