lib_sources += files('capture.c', 'engine.c', 'includes.c', 'outside.c', 'revisit.c', 'risk.c',
  'slicer.c')
lib_sources += files('dialect/calls.c', 'dialect/checks.c', 'dialect/cuda.c', 'dialect/dialect.c')
lib_sources += files('validity/endless.c', 'validity/lapses.c', 'validity/portability.c',
  'validity/readers.c', 'validity/validity.c')
