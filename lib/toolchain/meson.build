lib_sources += files('call.c', 'compiler.c', 'frames.c', 'option.c', 'signature.c', 'symbols.c')
