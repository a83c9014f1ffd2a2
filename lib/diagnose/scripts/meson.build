lib_sources += files('script.c')
lib_sources += embed.process('allow.sh', 'reproduce.sh', 'test.sh')
