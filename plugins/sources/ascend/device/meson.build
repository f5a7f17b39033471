ascend_sources += files(
  'builder.c',
  'lanes.c',
  'msprof-parser.c',
  'pipe-use-parser.c',
  'summary.c',
  'tasks.c',
  'totals.c',
)
