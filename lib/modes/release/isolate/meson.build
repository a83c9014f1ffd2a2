lib_sources += files('call.c', 'classes.c', 'coverage.c', 'debuginfo.c', 'harness.c', 'isolate.c', 'leaves.c',
  'merge.c', 'objects.c', 'preprocessed.c', 'program.c', 'recording.c', 'reproducer.c', 'slice.c',
  'unity.c')
lib_sources += embed.process('record.h', 'recorder.c')
