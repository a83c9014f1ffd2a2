lib_sources += files('diagnosis.c', 'guard.c', 'observation.c', 'probe.c', 'rounds.c', 'spread.c',
  'subject.c')
subdir('conditions')
subdir('filing')
subdir('flags')
subdir('scripts')
subdir('sites')
subdir('symptoms')
