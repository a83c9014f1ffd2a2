unit_tests += files('workspace_test.c')
wrapped += { 'workspace_test': ['rename', 'unlink', 'write'] }
