lib_sources += files('filing.c', 'ir.c', 'pass.c', 'selfcheck.c', 'testsuite.c', 'versions.c')
