lib_sources += files('guards.c', 'rules.c')
