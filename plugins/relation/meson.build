plugin_specs += {
  'relation': {
    'sources': files(
      'mindspore-links.c',
      'plugin.c',
      'relation-parser.c',
      'scopes.c',
      'torch-links.c',
    ),
    'dependencies': ascend_common_dep,
  },
}
