lib_sources += files('command.c', 'conclude.c', 'crash.c', 'observe.c', 'other_crashes.c', 'run.c')
