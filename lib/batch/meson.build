lib_sources += files('batch.c', 'command.c', 'corpus.c', 'fuzzers.c', 'script.c',
  'state/identity.c', 'state/ledger.c', 'state/merge.c', 'state/reduction.c', 'state/store.c',
  'summary/bugs.c', 'summary/likeness.c', 'summary/page.c', 'summary/summary.c',
  'work/cluster.c', 'work/plan.c', 'work/reduce.c', 'work/schedule.c', 'work/slurm.c',
  'work/sort.c')
lib_sources += embed.process('summary/page.css', 'summary/page.html', 'summary/page.js',
  'work/slurm_task.sh')
