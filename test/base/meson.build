unit_tests += files('arena_test.c')
unit_tests += files('fs_test.c', 'message_test.c')
