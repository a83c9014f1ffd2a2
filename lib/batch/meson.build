lib_sources += files('batch.c', 'bugs.c', 'command.c', 'corpus.c', 'identity.c',
  'ledger.c', 'likeness.c', 'merge.c', 'page.c', 'plan.c', 'reduce.c', 'schedule.c', 'script.c', 'slurm.c',
  'sort.c', 'store.c', 'summary.c')
