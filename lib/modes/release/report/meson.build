lib_sources += files('conclude.c', 'scripts.c')
lib_sources += embed.process('functions.sh')
