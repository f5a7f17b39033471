ascend_sources += files(
  'lanes.c',
  'msprof-parser.c',
  'pipe-use-parser.c',
  'tasks.c',
  'totals.c',
)
