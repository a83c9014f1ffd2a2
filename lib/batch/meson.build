lib_sources += files('batch.c', 'bugs.c', 'command.c', 'corpus.c', 'crew.c', 'identity.c',
  'ledger.c', 'likeness.c', 'merge.c', 'page.c', 'plan.c', 'reduce.c', 'script.c', 'slurm.c',
  'sort.c', 'store.c', 'summary.c')
