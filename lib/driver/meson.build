lib_sources += files('inquiry.c', 'investigation.c', 'prune.c')
