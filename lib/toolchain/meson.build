lib_sources += files('call.c', 'compiler.c', 'llvm.c', 'option.c', 'symbols.c')
subdir('signature')
