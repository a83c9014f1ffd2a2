lib_sources += files('command.c', 'explain.c', 'judge.c', 'open.c', 'other_crashes.c')
