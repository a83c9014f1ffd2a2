lib_sources += files('mapping.c', 'proof.c', 'words.c')
