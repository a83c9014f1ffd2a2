lib_sources += files('builds.c', 'compiler.c', 'program.c', 'rules.c')
