project('whittle', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wno-missing-field-initializers', language: 'c')
if get_option('b_sanitize').contains('address')
  add_project_arguments('-DWHITTLE_SANITIZED', language: 'c')
endif

public_include = include_directories('include')

subdir('lib')
subdir('test')
