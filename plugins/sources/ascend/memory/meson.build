ascend_sources += files(
  'allocations.c',
  'cells.c',
  'memory-record.c',
  'module-memory.c',
  'neutral-tables.c',
  'operator-memory.c',
  'owners.c',
  'parser.c',
  'pool.c',
  'records.c',
  'row.c',
  'samples.c',
)
