lib_sources += files('call.c', 'coverage.c', 'isolate.c', 'program.c', 'reproducer.c', 'slice.c',
  'units.c', 'unity.c')
lib_sources += embed.process('coverage_hook.h')
subdir('harness')
subdir('merge')
subdir('record')
