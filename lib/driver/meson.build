lib_sources += files('investigation.c', 'output.c', 'prune.c')
