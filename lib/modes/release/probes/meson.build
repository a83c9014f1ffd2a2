lib_sources += files(
  'checkers.c',
  'configuration.c',
  'edits.c',
  'facts.c',
  'features.c',
  'flags.c',
  'opinions.c',
  'references.c',
  'unspecified.c',
  'warnings.c',
)
