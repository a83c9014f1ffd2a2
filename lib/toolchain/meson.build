lib_sources += files('call.c', 'compiler.c', 'llvm.c', 'optimisation.c', 'option.c', 'symbols.c')
subdir('signature')
