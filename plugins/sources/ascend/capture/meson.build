ascend_sources += files(
  'capture.c',
  'clock.c',
  'info.c',
  'json.c',
  'layers.c',
  'message.c',
)
