core_sources += files(
  'archive.c',
  'batch-check.c',
  'batch-cluster.c',
  'batch-plan.c',
  'batch-search.c',
  'batch.c',
  'lookalikes.c',
  'scratch.c',
  'task.c',
)
if archive_dep.found()
  core_sources += files('unpack-gzip.c', 'unpack.c')
endif
