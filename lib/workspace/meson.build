lib_sources += files('backup.c', 'claim.c', 'journal.c', 'places.c', 'workspace.c')
