ascend_sources += files(
  'communication-analysis.c',
  'communication-matrix.c',
  'communication-steps.c',
  'communication.c',
  'copies.c',
  'dataset.c',
  'kernel-details.c',
  'operator-details.c',
  'operator-shapes.c',
  'report.c',
  'step-trace-time.c',
)
