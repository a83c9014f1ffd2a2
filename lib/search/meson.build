lib_sources += files('attempt.c', 'belief.c', 'candidate.c', 'checkpoint.c', 'head.c', 'learning.c',
  'ranking.c', 'search.c', 'slots.c', 'survey.c', 'table.c', 'tree.c')
