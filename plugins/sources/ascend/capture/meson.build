ascend_sources += files(
  'capture.c',
  'checks.c',
  'clock.c',
  'fields.c',
  'files.c',
  'info.c',
  'json.c',
  'layers.c',
  'message.c',
  'task-classes.c',
)
