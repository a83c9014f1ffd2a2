unit_tests += files('cache_test.c', 'containment_test.c', 'linker_test.c', 'runner_test.c',
  'resident_test.c', 'watch_test.c')
test_support_sources += files('jobs.c')
threaded += ['runner_test']
