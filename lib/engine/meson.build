lib_sources += files('capture.c', 'dialect.c', 'engine.c', 'includes.c', 'jury.c',
  'outside.c', 'revisit.c',
  'slicer.c', 'validity.c')
