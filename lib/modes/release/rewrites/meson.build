lib_sources += files('aliasing.c', 'arithmetic.c', 'assembly.c', 'bodies.c', 'dialects.c',
  'names.c', 'order.c', 'promises.c', 'statements.c', 'traps.c', 'variables.c')
