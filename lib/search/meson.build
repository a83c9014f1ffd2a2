lib_sources += files('attempt.c', 'belief.c', 'ranking.c', 'search.c', 'slots.c', 'stage.c',
                     'survey.c', 'table.c')
