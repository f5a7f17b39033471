plugin_specs += {
  'minddata': {
    'sources': files(
      'batches.c',
      'operators.c',
      'parser.c',
      'plugin.c',
      'profile.c',
      'raw.c',
      'rules.c',
      'summary.c',
    ),
    'dependencies': ascend_common_dep,
  },
}
