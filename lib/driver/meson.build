lib_sources += files('builtin.c', 'driver.c', 'explain.c', 'ir.c', 'output.c', 'own_test.c',
  'prune.c', 'result.c')
