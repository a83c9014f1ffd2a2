lib_sources += files('filing.c', 'ir.c', 'pass.c', 'ranking.c', 'selfcheck.c', 'testsuite.c',
  'versions.c')
lib_sources += embed.process('check_output.h')
