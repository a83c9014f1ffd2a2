lib_sources += files('allowance.c', 'command.c', 'compilers.c', 'protocol.c', 'runner.c',
  'shortage.c', 'slot.c', 'trace.c')

launch_sources = files('preload/launch.c', 'preload/plan.c', 'preload/target.c')

helper_programs += {
  'name': 'whittle-runner',
  'sources': launch_sources + files('process/family.c', 'process/job.c', 'process/keeper.c',
    'process/main.c', 'process/spawn.c', 'process/usage.c'),
  'dependencies': [dependency('libuv')],
}

watch_sources = launch_sources + files('compilers.c', 'preload/faults.c', 'preload/intercept.c')
