plugin_specs += {
  'kineto': {
    'sources': files(
      'collectives.c',
      'header.c',
      'launches.c',
      'memory.c',
      'parser.c',
      'plugin.c',
      'roles.c',
      'unknown.c',
    ),
    'dependencies': common_dep,
  },
}
