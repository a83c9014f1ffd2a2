lib_sources += files('bind.c', 'declaration.c', 'expression.c', 'grammar.c', 'lexical.c', 'node.c',
  'statement.c')
