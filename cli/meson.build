cli_sources = files('builtin.c', 'diff.c', 'display.c', 'dropin.c', 'help.c', 'main.c', 'options.c',
  'reduce.c', 'run.c')
