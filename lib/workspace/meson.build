lib_sources += files('backup.c', 'claim.c', 'journal.c', 'workspace.c')
