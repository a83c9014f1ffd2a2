lib_sources += files('backup.c', 'claim.c', 'gather.c', 'includes.c', 'journal.c', 'load.c',
  'mapping.c', 'places.c', 'products.c', 'proof.c', 'used.c', 'words.c', 'workspace.c')
