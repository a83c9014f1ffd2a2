lib_sources += files('advice.c', 'builds.c', 'compiler.c', 'guards.c', 'program.c', 'rules.c')
