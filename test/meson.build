# Each folder adds its cmocka programs to unit_tests as files, one program a file.
unit_tests = []
test_support_sources = []
foreach room : ['base', 'source', 'runner', 'syntax', 'passes', 'oracle', 'search', 'report',
                'reducer']
  subdir(room)
endforeach

test_support = static_library('test-support', 'support/support.c', test_support_sources,
  dependencies: [internal_dep, cmocka])

foreach source : unit_tests
  name = fs.stem('@0@'.format(source))
  test(name, executable(name, source, link_with: test_support,
      dependencies: [internal_dep, cmocka]),
    env: {
      'WHITTLE_TEST_HELPERS': meson.project_build_root() / 'lib',
      'WHITTLE_TEST_FIXTURES': meson.project_source_root() / 'fixtures',
    },
    depends: helpers,
    protocol: 'exitcode',
    suite: 'unit',
    timeout: 300)
endforeach

subdir('e2e')
