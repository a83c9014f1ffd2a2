subdir('crash')
subdir('release')
subdir('kernel')
lib_sources += files('compare.c')

# What the built-in oracles share.
lib_sources += files('compiler.c', 'cure.c', 'flags.c', 'frames.c', 'gather.c', 'includes.c',
  'mapping.c', 'pattern.c', 'products.c', 'proof.c', 'reproduce.c', 'shell.c', 'signature.c',
  'words.c')

lib_sources += files('callback.c', 'script.c', 'tester.c', 'tester_crew.c',
  'tester_trust.c')
subdir('conditions')
