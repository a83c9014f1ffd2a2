unit_tests += files('workspace_test.c')
threaded += 'guest_test'
wrapped += {
  'allocation_test': ['calloc', 'malloc'],
  'workspace_test': ['rename', 'unlink', 'write'],
}
