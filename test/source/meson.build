unit_tests += files('edit_test.c', 'include_test.c', 'layout_test.c', 'lexer_test.c')
test_support_sources += files('programs.c', 'soup.c')
