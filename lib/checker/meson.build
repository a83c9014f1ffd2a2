# Bitcode is read by the LLVM that libclang belongs to, so its own clang has to write it.
llvm_tools = run_command(llvm_config, '--bindir', check: true).stdout().strip()
libllvm = cc.find_library('LLVM', dirs: llvm[1], has_headers: 'llvm-c/Core.h',
  header_args: ['-isystem', llvm[0]])

helper_programs += {
  'name': 'whittle-checker',
  'sources': files('accesses.c', 'calls.c', 'holders.c', 'instrument.c', 'ir.c', 'lifetimes.c',
    'loops.c', 'main.c', 'objects.c', 'roots.c', 'source.c'),
  'dependencies': [libclang.partial_dependency(compile_args: true), libllvm],
  'c_args': '-DWHITTLE_CHECKER_CLANG="@0@"'.format(llvm_tools / 'clang'),
}
checker_sources = files('runtime/control.c', 'runtime/memory.c', 'runtime/promises.c',
  'runtime/report.c')
