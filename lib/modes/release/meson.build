lib_sources += files('failure.c', 'guards.c', 'limits.c', 'observe.c', 'program.c', 'recipe.c',
  'release.c', 'run.c')
subdir('isolate')
subdir('probes')
subdir('project')
subdir('report')
subdir('rewrites')
subdir('verdict')
