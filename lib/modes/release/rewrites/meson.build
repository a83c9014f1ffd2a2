lib_sources += files('aliasing.c', 'arithmetic.c', 'assembly.c', 'names.c', 'order.c', 'promises.c',
  'variables.c')
