ascend_sources += files(
  'builder.c',
  'cpu-kernels.c',
  'framework-parser.c',
  'mindspore-layout.c',
  'mindspore-names.c',
  'mindspore-ranges.c',
  'records.c',
  'torch-collections.c',
  'torch-operators.c',
  'torch-python.c',
  'torch-queue.c',
)
