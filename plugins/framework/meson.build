plugin_specs += {
  'framework': {
    'sources': files(
      'builder.c',
      'cpu-kernels.c',
      'framework-parser.c',
      'mindspore-layout.c',
      'mindspore-names.c',
      'mindspore-ranges.c',
      'plugin.c',
      'torch-collections.c',
      'torch-operators.c',
      'torch-python.c',
      'torch-queue.c',
    ),
    'dependencies': ascend_common_dep,
  },
}
