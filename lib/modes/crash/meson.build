lib_sources += files('aside.c', 'command.c', 'explain.c', 'judge.c', 'open.c')
