lib_sources += files('call.c', 'compiler.c', 'frames.c', 'llvm.c', 'option.c', 'signature.c',
  'symbols.c')
