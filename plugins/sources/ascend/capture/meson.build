ascend_sources += files(
  'capture.c',
  'checks.c',
  'clock.c',
  'files.c',
  'info.c',
  'json.c',
  'layers.c',
  'message.c',
  'task-classes.c',
)
