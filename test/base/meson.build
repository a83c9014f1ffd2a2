unit_tests += files('arena_test.c', 'bisect_test.c', 'cgroup_test.c', 'dictionary_test.c',
  'fs_test.c', 'message_test.c', 'pool_test.c', 'shell_test.c', 'strings_test.c', 'wordlist_test.c')
threaded += 'pool_test'
