ascend_sources += files(
  'capture-parser.c',
  'capture.c',
  'checks.c',
  'clock.c',
  'fields.c',
  'files.c',
  'info.c',
  'json.c',
  'layers.c',
  'message.c',
  'sources.c',
  'task-classes.c',
)
