lib_sources += files('call.c', 'compiler.c', 'cure.c', 'flags.c', 'frames.c', 'option.c',
  'signature.c')
