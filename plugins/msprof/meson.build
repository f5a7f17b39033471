plugin_specs += {
  'msprof': {
    'sources': files(
      'agreement.c',
      'communication.c',
      'exporter.c',
      'files.c',
      'layers.c',
      'msprof-parser.c',
      'pipe-use-parser.c',
      'plugin.c',
      'roles.c',
      'table-events.c',
    ),
    'dependencies': ascend_common_dep,
  },
}
