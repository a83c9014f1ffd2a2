lib_sources += files('bind.c', 'declaration.c', 'definitions.c', 'exact.c', 'expression.c',
  'grammar.c', 'lexical.c', 'literal.c', 'node.c', 'parser.c', 'statement.c')
lib_sources += files('cxx/bind.c', 'cxx/declaration.c', 'cxx/declarator.c', 'cxx/expression.c',
  'cxx/names.c', 'cxx/probes.c', 'cxx/statement.c')

# Distributions install several versions of LLVM side by side, not all of them with libclang. The
# newest is taken.
llvm_configs = [get_option('llvm_config')]
if llvm_configs == ['']
  llvm_configs = ['llvm-config']
  foreach age : range(17)
    llvm_configs += 'llvm-config-@0@'.format(30 - age)
  endforeach
endif

llvm = []
foreach name : llvm_configs
  offered = find_program(name, required: false)
  if not offered.found()
    continue
  endif
  about = run_command(offered, '--includedir', '--libdir', '--version', check: true).stdout()
  about = about.strip().split('\n')
  wanted = llvm == [] ? '>=14' : '>' + llvm[2]
  if about[2].version_compare(wanted) and import('fs').exists(about[0] / 'clang-c/Index.h')
    llvm = about
    llvm_config = offered
  endif
endforeach
if llvm == []
  error('libclang 14 or later is needed, with its llvm-config (Debian: libclang-dev and llvm)')
endif
libclang = declare_dependency(compile_args: ['-isystem', llvm[0]],
  dependencies: cc.find_library('clang', dirs: llvm[1]))

# libclang cannot find its own headers, such as stddef.h. From 16 on their folder is named for
# the major version alone, and Fedora has it under lib even where the libraries are in lib64.
clang_resources = ''
foreach folder : [llvm[1], fs.parent(llvm[1]) / 'lib', '/usr/lib']
  foreach version : [llvm[2].split('.')[0], llvm[2]]
    if clang_resources == '' and fs.is_file(folder / 'clang' / version / 'include/stddef.h')
      clang_resources = folder / 'clang' / version
    endif
  endforeach
endforeach
if clang_resources == ''
  error('the headers of clang @0@, such as stddef.h, are not under @1@ (Debian: '.format(
    llvm[2], llvm[1] / 'clang') + 'libclang-common-N-dev; Fedora: clang-libs)')
endif

helper_programs += {
  'name': 'whittle-parser',
  'sources': [files('clang/borrow.c', 'clang/cursors.c', 'clang/gcc.c', 'clang/main.c',
    'clang/preambles.c', 'clang/preludes.c', 'clang/reading.c'),
    embed.process('clang/cuda.inc')],
  'dependencies': libclang,
  'c_args': '-DWHITTLE_CLANG_RESOURCES="@0@"'.format(clang_resources),
}
