lib_sources += files('advise.c', 'kernel.c', 'observe.c')
lib_sources += files('probes/probes.c', 'probes/reference.c', 'probes/source.c')
lib_sources += files('verdict/guards.c', 'verdict/rules.c')
lib_sources += files('launch/derive.c', 'launch/dumps.c', 'launch/launch.c', 'launch/read.c',
  'launch/shrink.c')
lib_sources += files('device/oclgrind.c', 'device/options.c', 'device/run.c')
lib_sources += [files('report/describe.c', 'report/host.c'),
  embed.process('report/host_template.c')]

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
