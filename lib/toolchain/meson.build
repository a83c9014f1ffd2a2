lib_sources += files('compiler.c', 'cure.c', 'flags.c', 'frames.c', 'signature.c')
