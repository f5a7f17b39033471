ascend_sources += files(
  'collectives.c',
  'counters.c',
  'facts.c',
  'id-map.c',
  'memory.c',
  'reader.c',
  'samples.c',
  'summaries.c',
  'tasks.c',
  'torch.c',
)
ascend_sources += files(sqlite_dep.found() ? ['file.c', 'leaves.c'] : ['no-file.c'])
