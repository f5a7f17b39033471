ascend_sources += files(
  'batches.c',
  'operators.c',
  'parser.c',
  'profile.c',
  'raw.c',
  'rules.c',
  'summary.c',
)
