lib_sources += files('aliasing.c', 'arithmetic.c', 'assembly.c', 'dialects.c', 'names.c',
  'order.c', 'promises.c', 'statements.c', 'variables.c')
