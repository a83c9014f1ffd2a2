unit_tests += files('arena_test.c', 'bisect_test.c', 'fs_test.c', 'message_test.c', 'shell_test.c')
