lib_sources += files('advise.c', 'kernel.c', 'setup.c', 'subject.c')
lib_sources += files('capture/capture.c', 'capture/event.c')
lib_sources += files('look/application.c', 'look/doubt.c', 'look/examine.c', 'look/guess.c',
  'look/observe.c', 'look/reference.c')
lib_sources += files('probes/features.c', 'probes/probes.c', 'probes/source.c')
lib_sources += files('verdict/guards.c', 'verdict/latitude.c', 'verdict/rules.c')
lib_sources += files('launch/data.c', 'launch/derive.c', 'launch/image.c', 'launch/launch.c',
  'launch/shrink.c', 'launch/types.c')
lib_sources += files('sim/argument.c', 'sim/header.c', 'sim/read.c', 'sim/write.c')
lib_sources += files('device/dumps.c', 'device/oclgrind.c', 'device/options.c', 'device/run.c')
lib_sources += [files('report/arguments.c', 'report/describe.c', 'report/host.c',
  'report/scripts.c'),
  embed.process('report/host_template.c')]

opencl = dependency('OpenCL', required: get_option('opencl'))
llvm_headers = libclang.partial_dependency(compile_args: true)
if opencl.found() and cc.has_header('llvm-c/Core.h', dependencies: llvm_headers,
    required: get_option('opencl'))
  helper_programs += {
    'name': 'whittle-launcher',
    'sources': files('launcher/bitcode.c', 'launcher/device.c', 'launcher/enqueue.c',
      'launcher/main.c', 'launcher/measure.c', 'launcher/program.c'),
    'dependencies': [opencl, llvm_headers, cc.find_library('dl')],
  }
  guest_modules += { 'whittle-capture': {
    'sources': base_for_guests + include_sources + files('capture/layer/arguments.c',
      'capture/layer/headers.c',
      'capture/layer/launches.c', 'capture/layer/layer.c', 'capture/layer/programs.c',
      'capture/layer/snapshot.c', 'capture/layer/watchdog.c', 'launch/image.c'),
    'dependencies': [opencl.partial_dependency(compile_args: true), dependency('threads'),
      dependency('libxxhash').partial_dependency(compile_args: true)],
  } }
endif
