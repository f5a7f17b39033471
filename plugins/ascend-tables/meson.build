plugin_specs += {
  'ascend-tables': {
    'sources': files(
      'communication-matrix.c',
      'communication-steps.c',
      'communication.c',
      'copies.c',
      'dataset.c',
      'operator-details.c',
      'operator-shapes.c',
      'plugin.c',
    ),
    'dependencies': ascend_common_dep,
  },
}
