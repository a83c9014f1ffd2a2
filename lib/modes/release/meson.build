lib_sources += files('checkers.c', 'conclude.c', 'configuration.c', 'edits.c', 'facts.c',
  'failure.c', 'features.c', 'flags.c', 'guards.c', 'observe.c', 'recipe.c', 'references.c',
  'release.c', 'rules.c', 'run.c', 'scripts.c', 'unspecified.c', 'warnings.c')
lib_sources += embed.process('functions.sh')
