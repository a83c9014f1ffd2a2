lib_sources += files('allowance.c', 'compilers.c', 'environment.c', 'fill.c', 'layout.c',
  'opens.c', 'outcome.c', 'protocol.c', 'runner.c', 'shortage.c', 'slot.c', 'trace.c')

launch_sources = files('preload/launch.c', 'preload/plan.c', 'preload/target.c')

helper_programs += {
  'name': 'whittle-runner',
  'sources': launch_sources + files('process/descendants.c', 'process/job.c', 'process/keeper.c',
    'process/main.c', 'process/spawn.c', 'process/usage.c', 'sandbox/choose.c', 'sandbox/grants.c',
    'sandbox/landlock.c', 'sandbox/mounts.c', 'sandbox/resolve.c', 'sandbox/sandbox.c',
    'sandbox/supervisor.c', 'sandbox/syscalls.c'),
  'dependencies': [dependency('libuv'), dependency('libseccomp')],
}

watch_sources = launch_sources + files('compilers.c', 'layout.c', 'preload/accesses.c',
  'preload/faults.c', 'preload/intercept.c', 'preload/linker.c')

cache_sources = base_for_guests + hash_source + files('cache/entry.c', 'cache/main.c', 'layout.c',
  'preload/plan.c', 'preload/target.c')
