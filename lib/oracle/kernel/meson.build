lib_sources += files('launch.c', 'launch_read.c')

opencl = dependency('OpenCL', required: get_option('opencl'))
if opencl.found()
  helper_programs += {
    'name': 'whittle-launcher',
    'sources': files('launcher/arithmetic.c', 'launcher/device.c', 'launcher/enqueue.c',
      'launcher/main.c'),
    'dependencies': [opencl, dependency('dl')],
  }
endif
