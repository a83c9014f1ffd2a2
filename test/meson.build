# Each folder adds its cmocka programs to unit_tests as files, one program a file.
unit_tests = []
test_support_sources = []

# The programs that also run under ThreadSanitizer, and the C library's functions that a program
# replaces by its own __wrap_NAME.
threaded = []
wrapped = {}
foreach room : ['base', 'source', 'runner', 'syntax', 'passes', 'toolchain', 'tester', 'search',
                'cmdline', 'input', 'workspace', 'diagnose', 'modes', 'report', 'batch', 'api']
  subdir(room)
endforeach

test_support = static_library('test-support', 'support/support.c', 'support/sandbox.c',
  test_support_sources,
  dependencies: [internal_dep, cmocka])

foreach source : unit_tests
  name = fs.stem('@0@'.format(source))
  link_args = []
  foreach function : wrapped.get(name, [])
    link_args += '-Wl,--wrap=' + function
  endforeach
  test(name, executable(name, source, link_with: test_support, link_args: link_args,
      dependencies: [internal_dep, cmocka]),
    env: {
      'WHITTLE_TEST_HELPERS': meson.project_build_root() / 'lib',
      'WHITTLE_TEST_FIXTURES': meson.project_source_root() / 'fixtures',
      # Beside a sanitizer, filling fresh memory would only slow down the compilers that tests run.
      'MALLOC_PERTURB_': get_option('b_sanitize') == 'none' ? '165' : '0',
    },
    depends: helpers,
    protocol: 'exitcode',
    suite: ['unit', fs.name(fs.parent('@0@'.format(source)))]
      + (name in threaded ? ['threads'] : []),
    timeout: 300)
endforeach

deny = executable('deny', 'support/deny.c', dependencies: dependency('libseccomp'))
executable('jobs', 'bench/jobs.c', dependencies: internal_dep)
executable('simulated', 'bench/simulated_pool.c', objects: cli.extract_all_objects(recursive: false),
  dependencies: internal_dep)
executable('rate', 'bench/rate.c', dependencies: whittle_dep)

subdir('e2e')
subdir('install')

if get_option('fuzz')
  subdir('fuzz')
endif
