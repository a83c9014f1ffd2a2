lib_sources += files('call.c', 'compiler.c', 'llvm.c', 'optimisation.c', 'option.c', 'standard.c',
  'symbols.c')
lib_sources += embed.process('llvm_judge.sh', 'llvm_reduce.sh')
subdir('signature')
