lib_sources += files('debuginfo.c', 'recording.c')
lib_sources += embed.process('record.h', 'recorder.c', 'recording_prelude.h')
