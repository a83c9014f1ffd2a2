lib_sources += files('debuginfo.c', 'harness.c', 'isolate.c', 'leaves.c', 'merge.c', 'objects.c',
  'preprocessed.c', 'recording.c', 'slice.c', 'reproducer.c', 'unity.c')
lib_sources += embed.process('record.h', 'recorder.c')
