lib_sources += files('compare.c', 'reproduce.c')
subdir('conditions')
