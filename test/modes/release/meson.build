unit_tests += files('build_test.c', 'features_test.c', 'guards_test.c', 'harness_test.c',
  'merge_test.c', 'opinions_test.c', 'program_test.c', 'recipe_test.c', 'rewrites_test.c',
  'rules_test.c')
