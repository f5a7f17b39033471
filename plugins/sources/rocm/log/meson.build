rocm_sources += files(
  'log-errors.c',
  'log-line.c',
  'log-text.c',
  'read-log.c',
)
