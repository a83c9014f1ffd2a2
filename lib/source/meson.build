lib_sources += files('edit.c', 'fileset.c', 'keywords.c', 'layout.c', 'lexer.c', 'program.c')
