unit_tests += files('runner_test.c', 'watch_test.c')
test_support_sources += files('jobs.c')
