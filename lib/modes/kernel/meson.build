lib_sources += files('advise.c', 'conclude.c', 'derive.c', 'diagnose.c', 'host.c', 'judge.c',
  'launch.c', 'launch_read.c', 'mismatch.c', 'open.c', 'options.c', 'reference.c', 'run.c',
  'shrink.c', 'simulator.c', 'state.c')

opencl = dependency('OpenCL', required: get_option('opencl'))
llvm_headers = libclang.partial_dependency(compile_args: true)
if opencl.found() and cc.has_header('llvm-c/Core.h', dependencies: llvm_headers,
    required: get_option('opencl'))
  helper_programs += {
    'name': 'whittle-launcher',
    'sources': files('launcher/arithmetic.c', 'launcher/device.c', 'launcher/enqueue.c',
      'launcher/main.c'),
    'dependencies': [opencl, llvm_headers, dependency('dl')],
  }
endif
