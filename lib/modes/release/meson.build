lib_sources += files('failure.c', 'observe.c', 'recipe.c', 'release.c', 'run.c')
subdir('probes')
subdir('report')
subdir('verdict')
