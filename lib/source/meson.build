lib_sources += files('edit.c', 'fileset.c', 'input.c', 'keywords.c', 'layout.c', 'lexer.c', 'program.c')
