plugin_specs += {
  'kineto': {
    'sources': files(
      'awaits.c',
      'collectives.c',
      'fields.c',
      'groups.c',
      'header.c',
      'launches.c',
      'memory.c',
      'origins.c',
      'parser.c',
      'plugin.c',
      'roles.c',
      'thinning.c',
      'unknown.c',
    ),
    'dependencies': common_dep,
  },
}
