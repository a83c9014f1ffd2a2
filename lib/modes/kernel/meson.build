lib_sources += files('advise.c', 'describe.c', 'guards.c', 'kernel.c', 'observe.c', 'probes.c',
  'reference.c', 'rules.c', 'source.c')
lib_sources += files('launch/derive.c', 'launch/dumps.c', 'launch/launch.c', 'launch/read.c',
  'launch/shrink.c')
lib_sources += files('device/oclgrind.c', 'device/options.c', 'device/run.c')
lib_sources += [files('host/host.c'), embed.process('host/host_template.c')]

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
