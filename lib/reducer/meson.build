# The public API.
lib_sources += files('builtin.c', 'explain.c', 'offers.c', 'reducer.c', 'reduction.c', 'request.c',
  'results.c')

# The user's files, reduced in place.
lib_sources += files('backup.c', 'claim.c', 'journal.c', 'places.c', 'workspace.c')
lib_sources += files('inquiry.c', 'investigation.c', 'prune.c')

# The engine.
lib_sources += files('capture.c', 'dialect.c', 'engine.c', 'outside.c', 'validity.c')
lib_sources += files('conditions.c', 'revisit.c')
