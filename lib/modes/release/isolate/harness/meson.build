lib_sources += files('classes.c', 'expressions.c', 'harness.c', 'inputs.c', 'leaves.c', 'objects.c',
  'results.c')
