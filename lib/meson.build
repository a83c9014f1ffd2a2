lib_include = [public_include, include_directories('.')]
lib_dependencies = [
  dependency('threads'),
  dependency('libxxhash'),
  dependency('jansson'),
  dependency('libpcre2-8'),
  dependency('libdw'),
  cc.find_library('m'),
  cc.find_library('stdc++'),
]

# Each folder adds its sources, and any helper program as
# { 'name': ..., 'sources': ..., 'dependencies': ..., 'c_args': ... }.
lib_sources = []
helper_programs = []
guest_modules = {}
helper_folder = get_option('libexecdir') / 'whittle'

foreach room : ['base', 'source', 'runner', 'syntax', 'passes', 'toolchain', 'checker', 'tester',
                'search', 'engine', 'cmdline', 'input', 'workspace', 'diagnose', 'modes', 'report',
                'driver', 'batch', 'api']
  subdir(room)
endforeach

# Everything, with internal names visible: for the helper programs and the tests.
internal = static_library('whittle-internal', lib_sources,
  include_directories: lib_include,
  dependencies: lib_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true)
internal_dep = declare_dependency(link_with: internal, include_directories: lib_include,
  dependencies: lib_dependencies)

helpers = []
foreach helper : helper_programs
  helpers += executable(helper['name'], helper['sources'],
    c_args: helper.get('c_args', []),
    dependencies: [internal_dep, helper.get('dependencies', [])],
    install: true,
    install_dir: helper_folder)
endforeach

libwhittle = library('whittle',
  objects: internal.extract_all_objects(recursive: true),
  dependencies: lib_dependencies,
  version: meson.project_version(),
  soversion: '0',
  install: true)

# The prefix is found from the file's own place, so that an installation can be moved. Naming the
# dependencies as packages would make every user of the shared library install them.
pc_prefix = '${pcfiledir}/..'
foreach part : get_option('libdir').split('/')
  pc_prefix = pc_prefix / '..'
endforeach
configure_file(input: 'whittle.pc.in', output: 'whittle.pc',
  configuration: { 'prefix': pc_prefix, 'version': meson.project_version(),
                   'libdir': '${prefix}' / get_option('libdir'),
                   'includedir': '${prefix}' / get_option('includedir') },
  install_dir: get_option('libdir') / 'pkgconfig')

# A program that links the static library and runs uninstalled needs to be told `helpers`.
whittle_dep = declare_dependency(link_with: libwhittle, include_directories: public_include,
  variables: { 'helpers': meson.current_build_dir() })
meson.override_dependency('whittle', whittle_dep)

# Loaded into the user's own programs, so they bring no sanitizer or other runtime with them.
guest_modules += { 'whittle-watch': { 'sources': watch_sources },
                   'whittle-checker': { 'sources': checker_sources } }
foreach name, module : guest_modules
  helpers += shared_module(name, module['sources'],
    dependencies: module.get('dependencies', []),
    name_prefix: '',
    include_directories: lib_include,
    gnu_symbol_visibility: 'hidden',
    c_args: ['-fno-sanitize=all', '-U_FORTIFY_SOURCE'],
    link_args: ['-fno-sanitize=all', '-static-libgcc'],
    override_options: ['b_sanitize=none', 'b_coverage=false'],
    install: true,
    install_dir: helper_folder)
endforeach

# It starts for every compiler call, under the sanitizer options of the user's build, so it is small
# and has no sanitizer of its own.
helpers += executable('whittle-cache', cache_sources,
  include_directories: lib_include,
  dependencies: dependency('libxxhash'),
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: helper_folder)
