lib_sources += files('compare.c', 'defects.c', 'diagnosis.c', 'guard.c',
  'observation.c', 'options.c', 'patch.c', 'probe.c', 'rounds.c', 'script.c', 'sites.c',
  'spread.c', 'subject.c', 'workaround.c')
lib_sources += embed.process('allow.sh', 'reproduce.sh', 'test.sh')
subdir('conditions')
subdir('filing')
