ascend_sources += files(
  'builder.c',
  'builder-communication.c',
  'builder-overlap.c',
  'exchanges.c',
  'lanes.c',
  'msprof-parser.c',
  'pipe-use-parser.c',
  'statistics.c',
  'summary.c',
  'table-rows.c',
  'tasks.c',
  'totals.c',
)
