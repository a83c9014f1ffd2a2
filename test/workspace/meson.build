unit_tests += files('gather_test.c', 'load_test.c', 'words_test.c', 'workspace_test.c')
wrapped += { 'workspace_test': ['rename', 'unlink', 'write'] }
