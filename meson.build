project('whittle', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized',
                    'default_library=both'])

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wno-missing-field-initializers', '-DWHITTLE_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')
if get_option('b_sanitize').contains('address')
  add_project_arguments('-DWHITTLE_SANITIZED', language: 'c')
endif
if get_option('b_sanitize') == 'thread'
  add_project_arguments('-DWHITTLE_THREAD_SANITIZED', language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

public_include = include_directories('include')

install_headers('include/whittle.h')

subdir('lib')
subdir('cli')

# The program finds the library relative to itself, so that an installation can be moved.
to_prefix = '$ORIGIN'
foreach part : get_option('bindir').split('/')
  to_prefix = to_prefix / '..'
endforeach

# Defined here, so that it is build/whittle.
cli = executable('whittle', cli_sources,
  dependencies: [whittle_dep, dependency('threads')],
  install: true,
  install_rpath: to_prefix / get_option('libdir'))
alias_target('program', cli, helpers)

manual = []
if meson.can_run_host_binaries()
  manual = custom_target('whittle.1', output: 'whittle.1', command: [cli, '--manual'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1')
endif
install_data('README.md', 'CHANGELOG.md', install_dir: get_option('datadir') / 'doc/whittle')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/whittle')

cmocka = dependency('cmocka',
  required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found()
  subdir('test')
endif
