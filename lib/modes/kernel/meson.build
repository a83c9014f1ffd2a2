lib_sources += files('advise.c', 'conclude.c', 'derive.c', 'diagnose.c', 'host.c', 'judge.c',
  'launch.c', 'launch_read.c', 'mismatch.c', 'open.c', 'options.c', 'reference.c', 'run.c',
  'shrink.c', 'simulator.c', 'state.c')

opencl = dependency('OpenCL', required: get_option('opencl'))
if opencl.found()
  helper_programs += {
    'name': 'whittle-launcher',
    'sources': files('launcher/arithmetic.c', 'launcher/device.c', 'launcher/enqueue.c',
      'launcher/main.c'),
    'dependencies': [opencl, dependency('dl')],
  }
endif
