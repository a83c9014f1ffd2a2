lib_sources += files(
  'borrow.c',
  'checkers.c',
  'configuration.c',
  'edits.c',
  'facts.c',
  'features.c',
  'flags.c',
  'function.c',
  'opinions.c',
  'references.c',
  'unspecified.c',
  'warnings.c',
)
